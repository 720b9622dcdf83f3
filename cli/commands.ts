import type { Command } from 'commander';

interface CommandEntry {
  summary: string;
  load(): Promise<{ define(command: Command): void }>;
}

/** Only the chosen command is loaded, as Codex gives a server one second to start. */
export const commands: Record<string, CommandEntry> = {
  // Measure
  // Set up
  // Read the ledger
  // Policies
  // Model usage
  // Run experiments
  // Judge experiments
};
