import type { McapFile } from "./mcapFile";

/** Twenty seconds of a wheel at 1 Hz and of an arm at every fifth second. */
export async function logRover(file: McapFile): Promise<void> {
  for (let second = 0; second <= 20; second++) {
    await file.log("/wheel", second, { speed: second });
    if (second % 5 !== 0) continue;
    const arm = { task: `pick ${second}`, gripping: second >= 10, joints: [0, second * 2] };
    await file.log("/arm", second, arm);
  }
  await file.finish();
}
