// Conveniences only: every page works without them.
const REFRESH_MILLIS = 10_000;

function signInFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  const form = document.querySelector("#sign-in");
  if (form) {
    form.token.value = token;
    form.submit();
  }
}

// Rows must not move under a reader who is about to click one, or is copying from one.
function inUse(part) {
  return part.querySelector("tbody:hover, :focus-visible") || (!getSelection().isCollapsed && getSelection().containsNode(part, true));
}

async function refresh() {
  const parts = [...document.querySelectorAll("[data-live]")];
  if (document.hidden || !parts.length) return;
  let trouble = true;
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(3 * REFRESH_MILLIS) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    trouble = !response.ok;
    // All or nothing, so that the time shown is always that of the rows shown.
    if (response.ok && !parts.some(inUse)) parts.forEach((part) => part.replaceWith(page.getElementById(part.id)));
  } catch {
    // Shown below; the next refresh tries again.
  }
  document.querySelector("#unreachable").hidden = !trouble;
}

async function keepFresh() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLIS));
    await refresh();
  }
}

const filters = document.querySelector("#filters");
filters?.addEventListener("change", (event) => event.target.matches("select") && filters.requestSubmit());
filters?.addEventListener("formdata", ({ formData }) => {
  const given = [...formData];
  given.forEach(([name]) => formData.delete(name));
  given.forEach(([name, value]) => value && formData.append(name, value));
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && filters && !event.target.matches("input, select")) {
    event.preventDefault();
    filters.q.select();
  }
});
addEventListener("visibilitychange", refresh);
addEventListener("hashchange", signInFromLink);
signInFromLink();
keepFresh();
