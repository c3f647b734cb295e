// Sets the program's figures in Chromium, which knows how wide their texts are.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { flipmix, folder, visit } from "./browser.js";

const families = fileURLToPath(new URL("../examples/florentine/edges.csv", import.meta.url));
const COMMANDS = [
  "run --n 100000 --chains 64 --points 20 --seed 1",
  "run --ising 0.3 --lattice 6x6 --start random --observe ones,energy --chains 1000 --seed 1",
  "run --curie-weiss 2 --n 100 --kernel glauber --chains 64 --seed 1",
  "exact --n 64 --start worst",
  "exact --curie-weiss 1.5 --n 150 --kernel glauber",
  "exact --n 20 --steps 2000",
  "sweep --n 100,1000,10000 --theta 0.25,0.5,1 --exact",
  `sweep --n 30,60 --theta ${Array.from({ length: 9 }, (_, place) => (place + 1) / 10)} --exact`,
  "sweep --density 0.5 --lattice 8,12,16 --chains 1000 --seed 1",
  "couple --n 2000 --chains 200 --seed 1",
  "burnin --vertices 16 --formula edges+triangle --coef -3,0.7 --seed 1",
  `burnin --graph ${families} --formula edges+triangle+kstar(2)+degree(0:6) --coef -1,0.1,-0.1,0,0,0,0,0,0,0 --seed 1`,
  "sample --vertices 1500 --formula edges --coef 0 --monitor kstar(2:3) --chains 20 --seed 1",
  `gof --graph ${families} --p 0.2 --chains 100 --seed 1`,
  `fit --graph ${families} --formula edges+degree(1:3)+gwesp(0.5,TRUE) --no-check --seed 1`,
];

/** The texts, other than slanted ones, that touch another, or that pass the edge. */
function faults() {
  const whole = document.documentElement.getBoundingClientRect();
  const isStraight = (text) => Math.abs(text.getCTM().a * text.getCTM().b) < 1e-6;
  const straight = [...document.querySelectorAll("text")].filter((text) => isStraight(text) && text.textContent.trim());
  const boxes = straight.map((text) => ({ ...text.getBoundingClientRect().toJSON(), text: text.textContent }));
  // A box is higher than its letters.
  const touch = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom - 4 && b.top < a.bottom - 4;
  return boxes.flatMap((box, place) => [
    ...boxes.slice(0, place).filter((other) => touch(box, other)).map((other) => `${other.text} touches ${box.text}`),
    ...(box.left < whole.left || box.right > whole.right ? [`${box.text} is cut`] : []),
  ]);
}

for (const [place, command] of COMMANDS.entries()) {
  test(`no texts collide in the figures of ${command.slice(0, 60)}`, async () => {
    flipmix(`${command} --out ${place}`);
    const found = [];
    for (const name of readdirSync(join(folder, `${place}`)).filter((name) => name.endsWith(".svg"))) {
      const { page } = await visit(`${place}/${name}`);
      found.push(...(await page.evaluate(faults)).map((fault) => `${name}: ${fault}`));
      await page.close();
    }
    assert.deepEqual(found, []);
  });
}
