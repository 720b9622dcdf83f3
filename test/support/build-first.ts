import { execFileSync } from 'node:child_process';

/** Tests run the built program, as users do. */
export default function buildFirst() {
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts'], { stdio: 'inherit' });
}
