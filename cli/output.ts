export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Prints a command's result as JSON, or as the text that `format` makes of it. */
export function printResult<Result>(
  result: Result,
  { json }: { json?: boolean },
  format: (result: Result) => string,
): void {
  if (json) {
    printJson(result);
  } else {
    print(format(result));
  }
}
