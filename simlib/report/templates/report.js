// Ties each passage to its counterpart. It never counts characters: the text arrives already cut into marks,
// each listing the passages that cover it as "source.index".
(() => {
  "use strict";

  const sourceOf = (passage) => passage.split(".")[0];

  function openSource(report, number) {
    for (const pane of report.querySelectorAll(".source")) {
      pane.classList.toggle("open", pane.dataset.source === number);
    }
  }

  // Only the first mark of a passage carries its label and takes the keyboard's focus.
  function setLabel(mark, label) {
    for (const [name, value] of [["data-label", label], ["tabindex", "0"], ["role", "button"]]) {
      if (label) mark.setAttribute(name, value);
      else mark.removeAttribute(name);
    }
  }

  // Marks the passages of one source or, given "", those of the best source at each place.
  function redraw(report, number) {
    const looks = JSON.parse(report.querySelector(".texts").dataset.looks);
    let previous;
    for (const mark of report.querySelectorAll(".document mark")) {
      const shown = mark.dataset.passages.split(" ").find((passage) => !number || sourceOf(passage) === number) ?? "";
      const [kind, label] = looks[shown] ?? ["", ""];
      Object.assign(mark.dataset, { shown, kind });
      setLabel(mark, shown === previous ? "" : label);
      previous = shown;
    }
  }

  function highlight(report, passage) {
    for (const mark of report.querySelectorAll("mark.current")) mark.classList.remove("current");
    for (const mark of report.querySelectorAll(`mark[data-passages~="${passage}"]`)) mark.classList.add("current");
  }

  // Scrolls the pane alone, so that the page stays where the reader has it.
  function scrollToCurrent(pane) {
    const text = pane.querySelector(".text");
    const mark = text.querySelector("mark.current");
    if (mark) {
      text.scrollTop += mark.getBoundingClientRect().top - text.getBoundingClientRect().top - text.clientHeight / 4;
    }
    return mark;
  }

  function choose(report, number) {
    for (const button of report.querySelectorAll(".sources button")) {
      button.setAttribute("aria-pressed", String(button.dataset.choose === number));
    }
    report.querySelector(".show-all").hidden = !number;
    report.querySelector(".place").value = "";
    redraw(report, number);
  }

  function press(button) {
    const report = button.closest(".report");
    const number = button.getAttribute("aria-pressed") === "true" ? "" : button.dataset.choose;
    choose(report, number);
    highlight(report, number && `${number}.0`);
    if (number) {
      openSource(report, number);
      report.querySelectorAll(".document, .source.open").forEach(scrollToCurrent);
    }
  }

  // Gives the counterpart, brought into view in its pane.
  function show(mark) {
    const report = mark.closest(".report");
    const fromDocument = Boolean(mark.closest(".document"));
    // Where passages overlap, the way back leads to the one that the reader came from.
    const passage = mark.dataset.passages.split(" ").find((key) => !fromDocument && key === report.dataset.current)
      ?? mark.dataset.shown;
    // A better source may cover this passage in the document; it shows only when its own source is chosen.
    if (!report.querySelector(`.document mark[data-shown="${passage}"]`)) choose(report, sourceOf(passage));
    report.dataset.current = passage;
    openSource(report, sourceOf(passage));
    highlight(report, passage);
    const stops = stopsIn(report);
    const place = stops.findIndex((stop) => stop.dataset.shown === passage);
    report.querySelector(".place").value = `${place + 1} / ${stops.length}`;
    return scrollToCurrent(report.querySelector(fromDocument ? ".source.open" : ".document"));
  }

  function follow(mark) {
    const counterpart = show(mark);
    if (!counterpart) return;
    if (!counterpart.hasAttribute("tabindex")) counterpart.tabIndex = -1;
    counterpart.focus({ preventScroll: true });
    counterpart.closest(".pane").scrollIntoView({ block: "nearest" });
  }

  // The first mark of each passage that the document shows. A better source's may cut one in two.
  function stopsIn(report) {
    const seen = new Set();
    return [...report.querySelectorAll(".document mark[data-label]")]
      .filter((mark) => !seen.has(mark.dataset.shown) && seen.add(mark.dataset.shown));
  }

  // Goes to the next passage or, with -1, the one before; after the last comes the first.
  function step(report, by) {
    const stops = stopsIn(report);
    const at = stops.findIndex((stop) => stop.dataset.shown === report.dataset.current);
    const mark = stops.at((at < 0 ? Math.min(by, 0) : at + by) % stops.length);
    if (!mark) return undefined;
    delete report.dataset.current;
    show(mark);
    scrollToCurrent(report.querySelector(".document"));
    report.querySelector(".legend").scrollIntoView({ block: "start" });
    return mark;
  }

  // The report that has the focus, or else the first that is open and not yet scrolled past.
  const reportFor = (event) => event.target.closest(".report") ?? [...document.querySelectorAll("article.report, .report[open]")]
    .find((report) => report.getBoundingClientRect().bottom > 0);

  const STEPS = { n: 1, p: -1 };
  const passageAt = (event) => event.target.closest('.report mark:not([data-shown=""])');

  document.addEventListener("click", (event) => {
    const button = event.target.closest(".report [data-choose]");
    const mark = passageAt(event);
    const stepper = event.target.closest(".report [data-step]");
    if (stepper) {
      step(stepper.closest(".report"), Number(stepper.dataset.step));
    } else if (button) {
      press(button);
    } else if (mark && getSelection().isCollapsed) {
      // A drag that selects words for copying also ends in a click.
      follow(mark);
    }
  });

  document.addEventListener("keydown", (event) => {
    const mark = passageAt(event);
    if (mark && (event.key === "Enter" || event.key === " ")) {
      event.preventDefault();
      follow(mark);
    }
    const by = STEPS[event.key.toLowerCase()];
    const isTyped = event.target.matches('textarea, select, input:not([type="checkbox"])');
    const report = by && !isTyped && !event.ctrlKey && !event.metaKey && !event.altKey && reportFor(event);
    if (report) step(report, by)?.focus({ preventScroll: true });
  });
})();
