import type { Action } from '../action.ts';
import { type ObjectReference, readManifest, untoldObject } from '../kubernetes/manifest.ts';

/** Stands, inside a word, for text that only running the command would tell. No valid name holds it. */
export const untold = '\uE000';

/** What is known of the bytes in a pipe or a file. Undefined where nothing is. */
export type Stream = { text: string } | { objects: ObjectReference[] } | { filtered: Stream } | undefined;

/** What a program finds around it. The commands of one line share `kubeconfig` and `files`, and may change them. */
export interface Surroundings {
  kubeconfig: { namespace: string | null; context: string | null };
  files: Map<string, Stream>;
  variables: Map<string, string>;
  stdin: Stream;
}

export interface Outcome {
  actions: Action[];
  stdout?: Stream;
}

export function openFile(path: string, { files, stdin }: Surroundings): Stream {
  return path === '-' || path === '/dev/stdin' ? stdin : files.get(path.replace(/^\.\//, ''));
}

export function readText(stream: Stream): string | undefined {
  return stream && 'text' in stream ? stream.text : undefined;
}

export function readObjects(stream: Stream): ObjectReference[] {
  if (stream === undefined) {
    return [untoldObject];
  }

  if ('filtered' in stream) {
    // A filter usually edits the objects that it is given, but it could make any others of them.
    return [...readObjects(stream.filtered), untoldObject];
  }

  return 'text' in stream ? readManifest(stream.text) : stream.objects;
}

/** The file name of a program, without its folder or `.exe`. */
export function nameProgram(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1).replace(/\.exe$/, '');
}
