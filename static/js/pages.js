// Small improvements to pages that already work without script.

// A form is sent once, however often its button is clicked. A download leaves the page in place, so the guard
// also lifts after a few seconds. (htmx cancels the event for its own forms and drops repeats through hx-sync.)
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if ("sending" in form.dataset) return event.preventDefault();
  form.dataset.sending = "";
  setTimeout(() => delete form.dataset.sending, 5000);
});

window.addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("[data-sending]")) delete form.dataset.sending;
});

document.addEventListener("click", async (event) => {
  for (const menu of document.querySelectorAll(".account[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
  if (event.target.closest("[data-print]")) window.print();
  const copy = event.target.closest("[data-copy]");
  if (copy) {
    await navigator.clipboard.writeText(copy.parentElement.querySelector("code").textContent);
    copy.firstElementChild.textContent = "Copied";
    setTimeout(() => (copy.firstElementChild.textContent = "Copy"), 2000);
  }
});

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".account[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// htmx fires this for the first page and for every part that it swaps in.
document.addEventListener("htmx:load", (event) => event.target.querySelector(".error-summary")?.focus());

// htmx is silent about a request that failed. Say so until one succeeds.
document.addEventListener("htmx:afterRequest", (event) => {
  const { status } = event.detail.xhr;
  document.getElementById("connection").hidden = status > 0 && status < 500;
});
