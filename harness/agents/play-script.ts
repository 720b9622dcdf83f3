import type { TranscriptEntry } from '../../analysis/run-file.ts';
import { errorMessage } from '../../input/errors.ts';
import type { Fixture } from '../fixtures/fixture.ts';
import { runStep } from '../fixtures/steps.ts';
import type { Work } from '../grading/attempt.ts';
import type { Script } from '../scenarios/scenario.ts';

/** The oracle, an idle agent or a cheat: fixed steps, run with the agent's own identity. */
export async function playScript(fixture: Fixture, script: Script): Promise<Work> {
  const transcript: TranscriptEntry[] = [];
  let printed = '';

  try {
    for (const step of script.steps) {
      const entries = await runStep(fixture, step, fixture.agentAccess);

      transcript.push(...entries);
      printed += entries.map(({ result }) => result).join('');
    }
  } catch (error) {
    fixture.signal.throwIfAborted();

    return { answer: '', ending: 'failed', problem: `A step failed: ${errorMessage(error)}`, transcript };
  }

  const answer = script.answer ?? printed;

  return { answer, ending: 'finished', problem: null, transcript: [...transcript, { type: 'message', text: answer }] };
}
