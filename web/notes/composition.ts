// Changing a line under an input method breaks the syllable that it is putting together: 한 becomes 하ㄴ.
// So changes from elsewhere wait for the end of the word, or for the person to stop in the middle of one.

const GIVE_UP_AFTER = 5000;
/** Within a word, the next syllable starts as soon as the last has ended. */
const BETWEEN_SYLLABLES = 50;

let busyUntil = 0;

const busyFor = (time: number) => () => {
  busyUntil = performance.now() + time;
};
addEventListener("compositionstart", busyFor(GIVE_UP_AFTER), true);
addEventListener("compositionupdate", busyFor(GIVE_UP_AFTER), true);
addEventListener("compositionend", busyFor(BETWEEN_SYLLABLES), true);

export async function endOfComposition(): Promise<void> {
  while (performance.now() < busyUntil)
    await new Promise((resolve) => setTimeout(resolve, BETWEEN_SYLLABLES));
}
