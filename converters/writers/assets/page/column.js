// Reads the lists of integers that converters/writers/html/column.h describes.
/* exported readColumn, readRecords, addUp */

const DIGIT_VALUES = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach(
  (digit, value) => (DIGIT_VALUES[digit.charCodeAt(0)] = value),
);

/** @param {string} text */
function readColumn(text) {
  const numbers = new Float64Array(text.length);
  let count = 0;
  for (let at = 0; at < text.length;) {
    let digit = DIGIT_VALUES[text.charCodeAt(at++)];
    const sign = digit & 1 ? -1 : 1;
    // Bit operations would stop at 32 bits.
    let value = (digit & 31) >> 1;
    for (let scale = 16; digit & 32; scale *= 32) {
      digit = DIGIT_VALUES[text.charCodeAt(at++)];
      value += (digit & 31) * scale;
    }
    numbers[count++] = sign * value;
  }
  return numbers.slice(0, count);
}

/**
 * Parts a column of records into one list for each field.
 * @param {string} text
 * @param {number} fieldCount
 */
function readRecords(text, fieldCount) {
  const numbers = readColumn(text);
  return Array.from({ length: fieldCount }, (_, field) => {
    const values = new Float64Array(numbers.length / fieldCount);
    for (let i = 0; i < values.length; i++) values[i] = numbers[i * fieldCount + field];
    return values;
  });
}

/**
 * Turns steps into values, in place.
 * @param {Float64Array} steps
 */
function addUp(steps) {
  for (let i = 1; i < steps.length; i++) steps[i] += steps[i - 1];
  return steps;
}
