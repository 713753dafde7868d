// Which words differ between two texts, by the rules of apps/notes/difference.py, and how two changes merge.
import { diffArrays } from "diff";
import type { Span } from "./anchors";

/** Put `insert` in place of a span. */
export interface Replacement extends Span {
  insert: string;
}

// Punctuation, and the letters of scripts that put no spaces between words, are a token each.
const SINGLE = "!-/:-@\\[-`{-~\\u0e00-\\u0eff\\u2010-\\u2027\\u3001-\\u30ff\\u3400-\\u9fff\\uff01-\\uff65";
const LINES = /\n|[^\n]+/g;
export const WORDS = new RegExp(`[\\s${SINGLE}]|[^\\s${SINGLE}]+`, "g");
/** Past this many tokens that differ, only the common ends are kept. */
const MAX_DIFFERENCES = 2000;

/** The replacements of whole words that turn `old`, which starts at `offset`, into `next`, in order. */
export const difference = (old: string, next: string, offset = 0): Replacement[] =>
  compare(old, next, 0, LINES).flatMap(({ from, to, insert }) =>
    compare(old.slice(from, to), insert, offset + from, WORDS),
  );

function compare(old: string, next: string, offset: number, token: RegExp): Replacement[] {
  const [before, after] = [old.match(token) ?? [], next.match(token) ?? []] as [string[], string[]];
  const replacements: Replacement[] = [];
  let [i, j, from] = [0, 0, offset];
  for (const [nextI, nextJ] of [...common(before, after), [before.length, after.length] as const]) {
    for (const [gone, insert] of paired(before.slice(i, nextI), after.slice(j, nextJ), token === WORDS)) {
      if (gone !== insert) replacements.push({ from, to: from + gone.length, insert });
      from += gone.length;
    }
    from += before[nextI]?.length ?? 0;
    [i, j] = [nextI + 1, nextJ + 1];
  }
  return replacements;
}

/** The indexes of the tokens that stay. Spaces are left out, since any two texts have those in common. */
function* common(before: string[], after: string[]): Generator<readonly [number, number]> {
  const solid = (tokens: string[]) => tokens.flatMap((each, index) => (each.trim() ? [index] : []));
  const [left, right] = [solid(before), solid(after)];
  const comparator = (i: number, j: number) => before[i] === after[j];
  let [i, j] = [0, 0];
  for (const part of diffArrays(left, right, { comparator, maxEditLength: MAX_DIFFERENCES }) ?? []) {
    if (part.added) j += part.count;
    else if (part.removed) i += part.count;
    else for (let n = 0; n < part.count; n++) yield [left[i++] as number, right[j++] as number];
  }
}

/** Pair the tokens at both ends that are equal or, with `corrections`, respelled. The rest is one pair. */
function paired(gone: string[], come: string[], corrections: boolean): [string, string][] {
  const pair = (index: number): [string, string] => [gone.at(index) ?? "", come.at(index) ?? ""];
  const alike = ([old, next]: [string, string]) => old === next || (corrections && respelled(old, next));
  const most = Math.min(gone.length, come.length);
  const [head, tail]: [[string, string][], [string, string][]] = [[], []];
  while (head.length < most && alike(pair(head.length))) head.push(pair(head.length));
  while (tail.length < most - head.length && alike(pair(-1 - tail.length))) tail.push(pair(-1 - tail.length));
  const rest = (tokens: string[]) => tokens.slice(head.length, tokens.length - tail.length).join("");
  return [...head, [rest(gone), rest(come)], ...tail.reverse()];
}

export function respelled(old: string, next: string): boolean {
  const unused = new Map<string, number>();
  const take = (letter: string, count: number) => {
    const had = unused.get(letter) ?? 0;
    unused.set(letter, had - count);
    return had > 0;
  };
  for (const letter of old.toLowerCase()) take(letter, -1);
  const shared = [...next.toLowerCase()].filter((letter) => take(letter, 1)).length;
  return 3 * shared >= 2 * Math.max([...old].length, [...next].length);
}

/** Split a replacement of several words by as many, so that what is on or between the words stays in place. */
function wordForWord(old: string, whole: Replacement): Replacement[] {
  const [gone, come] = [old.split(/(\s+)/), whole.insert.split(/(\s+)/)];
  if (gone.length !== come.length || [...gone, ...come].includes("")) return [whole];
  let to = whole.from;
  return gone.flatMap((word, index) => {
    to += word.length;
    return word === come[index] ? [] : { from: to - word.length, to, insert: come[index] as string };
  });
}

export const growthOf = (replacements: Replacement[]) =>
  replacements.reduce((sum, { from, to, insert }) => sum + insert.length - (to - from), 0);

/**
 * Where the new words go before the old are deleted: inside the first old word, if it has an inside.
 * There they are within any anchor on that word, and on the right side of whatever is being typed next to it.
 */
export function insertionPoint(text: string, { from, to }: Span): number {
  const [first = "", second] = text.slice(from, to).match(WORDS)?.[0] ?? "";
  return second ? from + first.length : from;
}

export interface Merge {
  /** What to change in the current text. */
  replacements: (Replacement & {
    /** For an insertion: the text that was added at the same place, anywhere in which it could go. */
    room: Span;
  })[];
  /** The current words that are replaced although they are not the ones that the change was made for. */
  overwritten: string[];
}

/** Make the change from `base` to `target` in `current`, a later form of `base` that starts at `offset`. */
export function merge(base: string, target: string, current: string, offset: number): Merge {
  const ours = difference(base, target).map((each) => ({ ...each, ours: true }));
  const theirs = difference(base, current).map((each) => ({ ...each, ours: false }));
  const groups: (Span & { members: typeof ours })[] = [];
  for (const each of [...theirs, ...ours].sort((a, b) => a.from - b.from || a.to - b.to)) {
    const last = groups.at(-1);
    if (last && (each.from < last.to || (each.from === last.from && each.to === last.to))) {
      last.members.push(each);
      last.to = Math.max(last.to, each.to);
    } else groups.push({ from: each.from, to: each.to, members: [each] });
  }
  const result: Merge = { replacements: [], overwritten: [] };
  let [ourShift, theirShift] = [0, 0];
  for (const group of groups) {
    const [own, other] = [
      group.members.filter(({ ours }) => ours),
      group.members.filter(({ ours }) => !ours),
    ];
    const [wanted, now] = [
      target.slice(group.from + ourShift, group.to + ourShift + growthOf(own)),
      current.slice(group.from + theirShift, group.to + theirShift + growthOf(other)),
    ];
    const room = {
      from: offset + group.from + theirShift,
      to: offset + group.from + theirShift + now.length,
    };
    ourShift += growthOf(own);
    theirShift += growthOf(other);
    if (own.length === 0 || wanted === now) continue;
    if (group.from === group.to)
      result.replacements.push({ from: room.to, to: room.to, insert: wanted, room });
    else {
      result.replacements.push(
        ...difference(now, wanted, room.from)
          .flatMap((each) => wordForWord(current.slice(each.from - offset, each.to - offset), each))
          .map((each) => ({ ...each, room: each })),
      );
      if (other.length > 0) result.overwritten.push(now);
    }
  }
  return result;
}
