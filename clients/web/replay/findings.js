// The list of what the doctor found.

import { el, fill, section } from "../dom.js";
import { counted, number, titled } from "../words.js";

const PAGE = 200;

export class Findings {
  #body = el("div", {}, el("p.note", {}, "The doctor is reading the replay…"));
  #buttons = [];
  #all = [];
  #current = -1;
  node = section("Findings", this.#body);

  /** `go` takes the viewer to a finding. */
  constructor(keys, go) {
    this.go = go;
    this.node.classList.add("findings");
    keys.add("Replay", ["N", "Shift N"], "The next or previous finding", {
      n: (event) => this.#step(event.shiftKey ? -1 : 1),
    });
  }

  show(findings, count = PAGE) {
    this.#all = findings;
    this.#buttons = findings
      .slice(0, count)
      .map((finding) =>
        el("button.finding", { onclick: () => this.visit(finding) }, [
          el("b", {}, titled(finding.kind)),
          el("span.clock", {}, `tick ${number(finding.tick)}`),
          el("small", {}, finding.detail),
        ]),
      );
    this.node.firstChild.textContent = findings.length
      ? counted(findings.length, "finding")
      : "Findings";
    const more =
      findings.length > count &&
      el("button", { onclick: () => this.show(findings, count + PAGE) }, "Show more");
    fill(
      this.#body,
      findings.length ? this.#buttons : el("p.note", {}, "The doctor found nothing wrong."),
      more,
    );
  }

  fail(error) {
    fill(this.#body, el("p.note", {}, `The doctor could not read the replay: ${error.text}`));
  }

  visit(finding) {
    this.#current = this.#all.indexOf(finding);
    if (this.#current >= this.#buttons.length) this.show(this.#all, this.#current + PAGE);
    this.#markCurrent();
    this.#buttons[this.#current].scrollIntoView({ block: "nearest" });
    this.go(finding);
  }

  /** Mark the finding, if any, of a moment that was reached some other way. */
  point(tick, entity) {
    this.#current = this.#all.findIndex((each) => each.tick === tick && each.entity === entity);
    this.#markCurrent();
  }

  #markCurrent() {
    this.#buttons.forEach((button, place) => (button.ariaCurrent = place === this.#current));
  }

  #step(way) {
    const { length } = this.#all;
    if (length)
      this.visit(this.#all.at((Math.max(this.#current, way < 0 ? 0 : -1) + way) % length));
  }
}
