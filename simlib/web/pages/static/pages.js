// Conveniences only: every form works without them. Scores and markup always come from the server.
(() => {
  "use strict";

  // Gives the answer and its page; or else shows in the form why there is none, and gives nothing.
  async function sent(form, address, options) {
    const alert = form.querySelector(".alert");
    let answer, page;
    try {
      answer = await fetch(address, { headers: { "simlib-script": "1" }, ...options });
      page = new DOMParser().parseFromString(await answer.text(), "text/html");
    } catch {
      if (options.signal?.aborted) return {};
    }
    if (answer?.redirected) location.assign(answer.url); // to sign in
    alert.hidden = Boolean(page && answer.ok);
    if (alert.hidden) return answer.redirected ? {} : { answer, page };
    alert.replaceChildren(...page?.querySelector(".alert")?.childNodes ?? [document.body.dataset.unanswered]);
    return {};
  }

  // Puts the new report around the form, which stays where it is on the screen and so keeps the focus.
  function replaceReport(form, fresh) {
    const report = form.closest(".report");
    const top = form.getBoundingClientRect().top;
    const scrolled = report.querySelector(".document .text").scrollTop;
    const parts = [...fresh.children];
    const at = parts.findIndex((part) => part.matches(".excluding"));
    for (const part of [...report.children]) if (part !== form) part.remove();
    form.before(...parts.slice(0, at));
    form.after(...parts.slice(at + 1));
    delete report.dataset.current;
    report.querySelector(".document .text").scrollTop = scrolled;
    scrollBy(0, form.getBoundingClientRect().top - top);
    form.querySelector("[role=status]").textContent = fresh.querySelector(".outcome").textContent;
  }

  let rescoring;

  async function rescore(form) {
    rescoring?.abort(); // An older answer must not arrive last.
    const { signal } = (rescoring = new AbortController());
    const report = form.closest(".report");
    const address = `${form.action}?${new URLSearchParams(new FormData(form))}`;
    report.ariaBusy = "true";
    const { page } = await sent(form, address, { signal });
    if (signal.aborted) return;
    report.ariaBusy = null;
    if (!page) {
      form.reset(); // The ticks must never disagree with the score.
      return;
    }
    // The corpus has gained sources, which need boxes of their own.
    if (page.querySelectorAll("[type=checkbox]").length > form.querySelectorAll("[type=checkbox]").length) location.replace(address);
    replaceReport(form, page.querySelector(".report"));
    for (const part of page.querySelectorAll("[data-renewed]")) document.getElementById(part.id).replaceWith(part);
    for (const box of form.querySelectorAll("[type=checkbox]")) box.defaultChecked = box.checked;
    history.replaceState(null, "", address);
  }

  // The page is not left until the server has taken the form, so no refusal can cost the text or the chosen files.
  async function submit(form) {
    const { answer, page } = await sent(form, form.action, { method: "POST", body: new FormData(form) });
    form.ariaBusy = null;
    if (!answer) {
      form.querySelector(".alert").focus();
    } else if (answer.headers.has("location")) {
      location.assign(answer.headers.get("location"));
    } else {
      document.title = page.title;
      document.querySelector("main").replaceWith(page.querySelector("main"));
      Object.assign(document.querySelector("h1"), { tabIndex: -1 }).focus();
    }
  }

  document.addEventListener("change", (event) => {
    const form = event.target.closest("form.excluding");
    if (form) rescore(form);
  });

  document.addEventListener("submit", (event) => {
    const form = event.target;
    const isRefused = form.ariaBusy === "true" || (form.dataset.confirm && !confirm(form.dataset.confirm));
    if (isRefused || form.matches(".submission")) event.preventDefault();
    if (isRefused) return;
    if (form.querySelector(".working")) form.ariaBusy = "true";
    if (form.matches(".submission")) submit(form);
  });

  addEventListener("pageshow", () => {
    for (const form of document.forms) form.ariaBusy = null;
  });

  document.addEventListener("click", (event) => {
    if (event.target.closest("[data-print]")) print();
    if (event.target.closest("[data-clear]")) chooseFiles(new DataTransfer().files);
  });

  function chooseFiles(files) {
    const input = document.querySelector("[type=file]");
    input.files = files;
    input.focus();
    document.querySelector("[data-clear]").hidden = !files.length;
  }

  document.addEventListener("input", (event) => {
    if (event.target.type === "file") chooseFiles(event.target.files);
  });

  // Files may be dropped anywhere on a page that takes them.
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      const form = document.querySelector(".submission");
      if (!form || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("dropping", name === "dragover");
      if (name === "drop") chooseFiles(event.dataTransfer.files);
    });
  }
})();
