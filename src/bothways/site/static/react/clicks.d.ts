/**
 * Make a double click, or Enter held down, press a control once. Otherwise the second press undoes the first, or
 * lands on whatever has moved under the pointer. Text fields are left alone, and so are controls inside an element
 * with `data-repeatable`. Returns how to stop.
 */
export declare function ignoreDoubleClicks(): () => void;
