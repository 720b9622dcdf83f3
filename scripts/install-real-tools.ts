import { errorMessage } from '../input/errors.ts';
import { installRealTool } from './real-tools/cache.ts';
import { type RealTool, realTools } from './real-tools/tools.ts';

const allNames = Object.keys(realTools);
const names = process.argv.length > 2 ? process.argv.slice(2) : allNames;

await Promise.all(names.map(install));

async function install(name: string): Promise<void> {
  try {
    if (!isRealTool(name)) {
      throw new Error(`There is no tool named ${name}. Choose from: ${allNames.join(', ')}.`);
    }

    console.log(`${name}: ${await installRealTool(name)}`);
  } catch (error) {
    console.error(errorMessage(error));
    process.exitCode = 1;
  }
}

function isRealTool(name: string): name is RealTool {
  return allNames.includes(name);
}
