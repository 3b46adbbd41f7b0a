// Makes a standalone SVG flame graph interactive.

function startFlameFile() {
  const margin = 10;
  const root = document.documentElement;
  const header = document.getElementById("header");
  const heading = document.querySelector(".heading");
  const title = heading?.textContent ?? "";
  const top = Number(root.getAttribute("data-top"));
  const graph = new FlameGraph(/** @type {FlameData} */ (embeddedData()));
  const controls = new FlameControls(graph, top);
  const input = html("input", {
    type: "search",
    autocomplete: "off",
    placeholder: "Search frames",
    "aria-label": "Search frames",
    title: "A name, group, caption or file, or a regular expression",
  });
  const captions = graph.frames.flatMap(({ extras }) => extras.captions ?? []).map(([, t]) => t);
  const toolbar = svg("foreignObject", { y: 5, height: 28 }, controls.toolbar);
  let drawnHeight = 0;

  function fitWindow() {
    // A scroll bar would come and go with the graph's height, and change the width under it.
    const width = innerWidth - 16;
    const toolbarWidth = Math.min(600, width);
    const room = Math.floor((width - toolbarWidth) / 9);
    toolbar.setAttribute("x", `${width - toolbarWidth}`);
    toolbar.setAttribute("width", `${toolbarWidth}`);
    if (heading) heading.textContent = room ? fitName({ name: title }, room + 1) : "";
    graph.resize(width - margin);
  }

  function search() {
    graph.search(new Search(input.value, graph.data.functions.slice(1), captions));
    graph.draw();
  }

  input.addEventListener("input", search);
  input.addEventListener("keydown", ({ key }) => key === "Enter" && graph.zoomToNextMatch());
  graph.addEventListener("change", () => {
    root.setAttribute("height", `${Math.max(top + graph.height + margin, innerHeight)}`);
    // New rows come on top, and would push down the ones being looked at.
    if (!graph.data.inverted) scrollBy(0, graph.height - drawnHeight);
    drawnHeight = graph.height;
  });
  addEventListener("resize", fitWindow);
  addEventListener("scroll", () => header?.setAttribute("transform", `translate(0 ${scrollY})`));
  addEventListener("keydown", (event) => {
    const wantsSearch =
      event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey));
    if (event.key === "Escape") {
      input.value = "";
      graph.zoomed = graph.root;
      search();
    } else if (wantsSearch && document.activeElement !== input) {
      event.preventDefault();
      input.focus();
    }
  });

  controls.toolbar.append(input);
  root.removeAttribute("viewBox");
  root.setAttribute("width", "100%");
  graph.element.setAttribute("transform", `translate(${margin} ${top})`);
  document.getElementById("picture")?.replaceWith(graph.element);
  header?.append(toolbar);
  root.append(controls.tooltip);
  fitWindow();
}

startFlameFile();
