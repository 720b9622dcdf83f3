import { otherAction } from '../action.ts';
import { wordSet } from '../word-set.ts';
import { listCelFunctions } from './cel-condition.ts';

const actionFields = Object.keys(otherAction('read'));
const macros = wordSet('all exists exists_one existsOne filter has in map quote');
const knownWords = wordSet(`action args true false null in bool bytes double int list map null_type string type uint
  google strings`);

const stringsAndComments = /[rb]{0,2}(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|\/\/.*/gi;

/** What makes a `when` that parses fail on every call, such as a misspelt name. */
export function findConditionSlip(when: string | undefined): string | undefined {
  if (when === undefined) {
    return undefined;
  }

  const code = when.replace(stringsAndComments, '""');
  const find = (pattern: RegExp): string[] => [...code.matchAll(pattern)].map(([, name = '']) => name);
  const field = find(/(?<![.\w])action\.(\w+)/g).find((name) => !actionFields.includes(name));

  if (field) {
    return `an action has no field ${field}, only ${actionFields.join(', ')}`;
  }

  const functions = listCelFunctions();
  const called = find(/\b(\w+)\s*\(/g).find((name) => !macros.has(name) && !functions.includes(name));

  if (called) {
    return `CEL has no function ${called}`;
  }

  const bound = find(/\.(?:all|exists\w*|filter|map)\(\s*(\w+)/g);
  const variable = find(/(?<![.\w])([a-z_]\w*)\b(?!\s*\()/gi).find(
    (name) => !knownWords.has(name) && !bound.includes(name),
  );

  if (variable) {
    return `\`when\` knows action and args, but not ${variable} (put a text in quotes)`;
  }

  return /\b(action|args|true)\b/.test(code) ? undefined : '`when` uses neither action nor args';
}
