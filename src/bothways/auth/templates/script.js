// Every page works without this script.

// A site's client remembers the way back here, in case its login ignores `next`. The person has arrived.
try {
  sessionStorage.removeItem("bothways:return");
} catch {
  // Where storage is blocked, nothing was remembered.
}

// A reload must not announce the same result again.
if (new URLSearchParams(location.search).has("done")) history.replaceState(null, "", location.pathname);

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

for (const box of document.querySelectorAll(".reveal input")) {
  const fields = box.form.querySelectorAll("[type=password]");
  const reveal = (shown) => {
    box.checked = shown;
    for (const field of fields) field.type = shown ? "text" : "password";
  };
  box.parentElement.hidden = false;
  box.addEventListener("change", () => reveal(box.checked));
  // A browser may keep what a text field sent, to suggest it later.
  box.form.addEventListener("submit", () => reveal(false));
}

for (const { elements } of document.forms) {
  const { password, confirm } = elements;
  confirm?.form.addEventListener("input", () =>
    confirm.setCustomValidity(confirm.value === password.value ? "" : "The two passwords differ."),
  );
}

// One form at a time. The wait is bounded, since a request may be stopped, or lead to another program.
let busy;
function release() {
  clearTimeout(busy);
  busy = undefined;
  document.querySelector("[aria-disabled]")?.removeAttribute("aria-disabled");
}
addEventListener("submit", (event) => {
  if (busy) return event.preventDefault();
  busy = setTimeout(release, 10_000);
  event.submitter?.setAttribute("aria-disabled", "true");
});
addEventListener("pageshow", release);

// The second click of a double click may land on the next page, on whatever button is there.
addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault(),
);
