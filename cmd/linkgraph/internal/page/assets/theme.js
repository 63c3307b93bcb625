// Follows the system's theme until the reader picks one.

function startTheme() {
  const { dataset } = document.documentElement;
  const stored = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null; // a browser may refuse storage to a file
    }
  };
  const chosen = stored((storage) => storage.getItem("linkgraph-theme"));
  if (chosen) dataset.theme = chosen;
  byId("theme").addEventListener("click", () => {
    const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = dark ? "light" : "dark";
    stored((storage) => storage.setItem("linkgraph-theme", dataset.theme));
  });
}
