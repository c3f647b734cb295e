// The parts that both pages have: text, keys, a row of choices, and a legend.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @param {string} id
 * @param {string} text
 */
export function show(id, text) {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Wires Play, Back and Step, and their keys. Space presses a button that has the focus, as on any page.
 * @param {() => void} togglePlaying
 * @param {(direction: 1 | -1) => void} stepBy
 */
export function listen(togglePlaying, stepBy) {
  element("play", HTMLElement).onclick = togglePlaying;
  element("step", HTMLElement).onclick = () => stepBy(1);
  element("back", HTMLElement).onclick = () => stepBy(-1);
  addEventListener("keydown", (press) => {
    // Those belong to the browser, as Alt+← does.
    if (press.altKey || press.ctrlKey || press.metaKey) return;
    if (press.key === " " && !(press.target instanceof HTMLButtonElement)) {
      press.preventDefault();
      if (!press.repeat) togglePlaying();
    } else if (press.key === "ArrowLeft" || press.key === "ArrowRight") {
      press.preventDefault();
      stepBy(press.key === "ArrowLeft" ? -1 : 1);
    }
  });
}

/**
 * Adds a button for each of several labels.
 * @param {string[]} labels
 * @param {(place: number) => void} choose
 * @returns {(place: number) => void} marks one as the present choice, and brings it into sight
 */
export function offerChoices(labels, choose) {
  const buttons = (labels.length > 1 ? labels : []).map((label, place) => {
    const button = document.createElement("button");
    button.textContent = label;
    button.onclick = () => choose(place);
    return button;
  });
  element("phases", HTMLElement).append(...buttons);
  return (place) => {
    if (buttons[place]?.ariaCurrent === "true") return;
    for (const button of buttons) button.ariaCurrent = String(button === buttons[place]);
    buttons[place]?.scrollIntoView({ block: "nearest", inline: "center" });
  };
}

/** @typedef {[symbol: string, colour: string, meaning: string]} KeyEntry */

/** @param {KeyEntry} entry */
export function keyEntry([symbol, colour, meaning]) {
  const [entry, mark, words] = ["span", "i", "span"].map((tag) => document.createElement(tag));
  mark.textContent = symbol;
  mark.style.color = colour;
  words.textContent = meaning;
  entry.append(mark, words);
  return entry;
}
