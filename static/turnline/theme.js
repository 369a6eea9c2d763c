// The theme follows the system until the person picks one. It loads before the page is painted.
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (document.documentElement.dataset.theme ?? (systemIsDark.matches ? "dark" : "light")) === "dark";
const announceTheme = () => document.dispatchEvent(new Event("turnline:theme"));

try {
  if (localStorage.turnlineTheme) document.documentElement.dataset.theme = localStorage.turnlineTheme;
} catch {} // storage can be switched off

systemIsDark.addEventListener("change", announceTheme);
document.addEventListener("click", ({ target }) => {
  if (target.id !== "theme") return;
  document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  announceTheme();
  try {
    localStorage.turnlineTheme = document.documentElement.dataset.theme;
  } catch {}
});
