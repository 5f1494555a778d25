// The graph page. Entries are buttons laid over a drawing of their links, and the address holds the chosen one.
/* global ceraGraph, dagre, Network, element, byId, badge, folded, counted */
"use strict";

(() => {
  /** A graph up to this size is drawn whole. */
  const WHOLE = { nodes: 40, edges: 100 };
  /** How much of a larger one is drawn: at first, and after each "Show more". */
  const LIMITS = [
    { limit: 20, abreast: 6 },
    { limit: 60, abreast: 20 },
    { limit: 150, abreast: 150 },
  ];
  const LISTED = 50;
  const BOX = { width: 190, height: 88 };
  const { statuses, nodes, edges } = ceraGraph;
  const network = new Network(nodes, edges);
  const isWhole = nodes.length <= WHOLE.nodes && edges.length <= WHOLE.edges;
  const [view, canvas, panel] = ["view", "canvas", "chosen"].map((id) => byId(id, HTMLElement));
  const more = byId("more", HTMLButtonElement);
  const find = byId("find", HTMLInputElement);
  /** @type {Map<number, {button: HTMLButtonElement, x: number, y: number}>} */
  const boxes = new Map();
  /** @type {Map<Edge, SVGElement>} */
  const lines = new Map();
  let chosen = -1;
  let centre = network.hubs()[0] ?? 0;
  let step = 0;
  let scale = 1;

  /**
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   */
  function shape(tag, attributes) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
    return made;
  }

  /**
   * A curve from the right of one box to the left of another, through the bends that the layout chose.
   * @param {{x: number, y: number}} from
   * @param {{x: number, y: number}[]} bends
   * @param {{x: number, y: number}} to
   */
  function arrow(from, bends, to) {
    const sign = to.x >= from.x ? 1 : -1;
    const half = (sign * BOX.width) / 2;
    const end = { x: to.x - half - sign * 8, y: to.y };
    // Every second bend lies in a column of boxes, which the curve must cross level.
    const crossings = bends.filter((_, at) => at % 2 === 1).flatMap(({ x, y }) => [{ x: x - half, y }, { x: x + half, y }]);
    const points = [{ x: from.x + half, y: from.y }, ...crossings, end];
    const curves = points.slice(1).map(({ x, y }, at) => {
      const middle = (points[at].x + x) / 2;
      return `C${middle},${points[at].y} ${middle},${y} ${x},${y}`;
    });
    const group = shape("g", {});
    group.append(shape("path", { d: `M${points[0].x},${points[0].y} ${curves.join(" ")}` }));
    group.append(shape("polygon", { points: `${end.x},${end.y - 4.5} ${end.x + sign * 8},${end.y} ${end.x},${end.y + 4.5}` }));
    return group;
  }

  /**
   * @param {number[]} drawn
   * @param {Edge[]} links
   */
  function draw(drawn, links) {
    const layout = new dagre.graphlib.Graph();
    layout.setGraph({ rankdir: "LR", nodesep: 16, edgesep: 10, ranksep: 48, marginx: 16, marginy: 24 });
    for (const node of drawn) layout.setNode(String(node), { ...BOX });
    for (const [from, to] of links) layout.setEdge(String(from), String(to), {});
    dagre.layout(layout);
    const { width, height } = layout.graph();
    const picture = shape("svg", { width, height, "aria-hidden": "true" });
    canvas.replaceChildren(picture);
    boxes.clear();
    lines.clear();
    for (const node of drawn) {
      const { x, y } = layout.node(String(node));
      const thing = nodes[node];
      const parts = [element("span", "kind", thing.kind), element("span", "title", thing.title), badge(statuses, thing)];
      const button = element("button", "", element("span", "role"), ...parts);
      Object.assign(button, { title: thing.title, onclick: () => go(node), onfocus: () => rove(node) });
      button.dataset.id = thing.id;
      const place = { left: x - BOX.width / 2, top: y - BOX.height / 2, ...BOX };
      for (const [name, value] of Object.entries(place)) button.style.setProperty(name, `${value}px`);
      canvas.append(button);
      boxes.set(node, { button, x, y });
    }
    for (const edge of links) {
      const [from, to] = [String(edge[0]), String(edge[1])];
      const line = arrow(layout.node(from), layout.edge(from, to).points.slice(1, -1), layout.node(to));
      lines.set(edge, picture.appendChild(line));
    }
    // Smaller than this cannot be read, so the rest is reached by scrolling.
    zoom(Math.max(0.75, Math.min(1, view.clientWidth / width, view.clientHeight / height) - 0.005));
  }

  /** @param {number} to */
  function zoom(to) {
    scale = Math.min(1.6, Math.max(0.2, to));
    canvas.style.setProperty("zoom", String(scale));
    reveal(chosen);
  }

  /** @param {number} node */
  function reveal(node) {
    const box = boxes.get(node);
    if (box) view.scrollTo(box.x * scale - view.clientWidth / 2, box.y * scale - view.clientHeight / 2);
  }

  /**
   * Makes one node the graph's only stop for the Tab key.
   * @param {number} stop
   */
  function rove(stop) {
    for (const [node, { button }] of boxes) button.tabIndex = node === stop ? 0 : -1;
  }

  /**
   * @param {Reach} up
   * @param {Reach} down
   */
  function light(up, down) {
    for (const [node, { button }] of boxes) {
      const roles = [
        { name: "chosen", label: "Chosen", holds: node === chosen },
        { name: "up", label: "It rests on this", holds: up.has(node) },
        { name: "down", label: "Could break", holds: down.has(node) },
      ].filter(({ holds }) => holds);
      const classes = ["node", ...roles.map(({ name }) => name), network.isRetired(node) ? "retired" : ""];
      button.className = [...classes, chosen >= 0 && roles.length === 0 ? "aside" : ""].join(" ");
      button.setAttribute("aria-pressed", String(node === chosen));
      button.firstElementChild?.replaceChildren(roles.map(({ label }) => label).join(" · "));
    }
    for (const [edge, line] of lines) {
      const [from, to, link] = edge;
      const isUp = network.carries(edge, "up") && (to === chosen || up.has(to));
      const isDown = network.carries(edge, "down") && (from === chosen || down.has(from));
      line.setAttribute("class", `${link} ${isDown ? "down" : isUp ? "up" : ""}`);
      if (isUp || isDown) line.parentNode?.append(line);
    }
  }

  /** @param {number} node */
  function pick(node) {
    const button = element("button", "", element("span", "", nodes[node].title), badge(statuses, nodes[node]));
    button.onclick = () => go(node);
    return element("li", "", button);
  }

  /**
   * @param {string} className
   * @param {string} heading
   * @param {Reach} reach
   */
  function listing(className, heading, reach) {
    const list = element("ul", "picks", ...[...reach.keys()].slice(0, LISTED).map(pick));
    const rest = reach.size > LISTED ? `and ${(reach.size - LISTED).toLocaleString("en")} more` : "";
    const title = element("h3", "", `${heading} (${reach.size.toLocaleString("en")})`);
    return element("section", className, title, list, element("p", "faint", reach.size > 0 ? rest : "Nothing is recorded."));
  }

  /**
   * @param {Reach} up
   * @param {Reach} down
   */
  function describe(up, down) {
    if (chosen < 0) {
      const hint = element("p", "", "Choose an entry to see what it rests on, and what could break if it changed.");
      const hubs = element("ul", "picks", ...network.hubs().slice(0, 8).map(pick));
      panel.replaceChildren(hint, element("h3", "", "Most connected"), hubs);
      return;
    }
    const thing = nodes[chosen];
    const title = thing.href ? Object.assign(element("a", "", thing.title), { href: thing.href }) : thing.title;
    panel.replaceChildren(
      element("p", "mention", element("span", "kind", thing.kind), badge(statuses, thing)),
      element("h2", "", title),
      element("p", "faint", statuses.find(({ key }) => key === thing.status)?.meaning ?? ""),
      listing("up", "What it rests on", up),
      listing("down", "What could break", down),
    );
  }

  function drawPart() {
    const part = network.around(centre, LIMITS[step]);
    draw(part.nodes, part.edges);
    const left = [
      part.nodesLeft > 0 ? counted(part.nodesLeft, "more item", "more items") + " linked to it" : "",
      part.edgesLeft > 0 ? counted(part.edgesLeft, "link", "links") + " among those drawn" : "",
    ].filter(Boolean);
    const size = `Showing ${part.nodes.length} of ${counted(nodes.length, "item", "items")}, around one entry.`;
    byId("extent", HTMLElement).textContent = left.length > 0 ? `${size} Left out: ${left.join(", and ")}.` : size;
    more.hidden = left.length === 0 || step + 1 === LIMITS.length;
  }

  function show() {
    if (!isWhole) drawPart();
    const [up, down] = chosen < 0 ? [new Map(), new Map()] : [network.reach(chosen, "up"), network.reach(chosen, "down")];
    light(up, down);
    describe(up, down);
    rove(chosen < 0 ? centre : chosen);
    reveal(chosen < 0 ? centre : chosen);
  }

  /** The node that the address names, or -1. */
  function named() {
    return nodes.findIndex(({ id }) => `#${encodeURIComponent(id)}` === location.hash);
  }

  /** @param {number} node */
  function choose(node) {
    [chosen, centre, step] = [node, node < 0 ? centre : node, 0];
    show();
  }

  /** @param {number} node */
  function go(node) {
    if (node !== chosen) {
      history.pushState(null, "", `#${node < 0 ? "" : encodeURIComponent(nodes[node].id)}`);
      choose(node);
    }
    find.value = "";
    byId("found", HTMLElement).replaceChildren();
    boxes.get(centre)?.button.focus({ preventScroll: true });
  }

  /**
   * Moves to the nearest node in a direction: sideways by a link if there is one, and up or down within the column.
   * @param {number} dx
   * @param {number} dy
   */
  function move(dx, dy) {
    const [node, here] = [...boxes].find(([, { button }]) => button === document.activeElement) ?? [];
    if (node === undefined || !here) return;
    const linked = new Set(network.touching[node].flatMap(([from, to]) => [from, to]));
    const ahead = [...boxes]
      .map(([other, box]) => ({ other, box, x: box.x - here.x, y: box.y - here.y }))
      .filter(({ x, y }) => (dx === 0 ? x === 0 && y * dy > 0 : x * dx > 0))
      .map(({ other, box, x, y }) => ({ box, cost: Math.abs(x) * 1e3 + Math.abs(y) - (dx !== 0 && linked.has(other) ? 1e5 : 0) }));
    ahead.sort((a, b) => a.cost - b.cost)[0]?.box.button.focus();
  }

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ArrowLeft: () => move(-1, 0),
    ArrowRight: () => move(1, 0),
    ArrowUp: () => move(0, -1),
    ArrowDown: () => move(0, 1),
    Escape: () => go(-1),
  };
  view.addEventListener("keydown", (event) => {
    const act = event.altKey || event.ctrlKey || event.metaKey ? undefined : keys[event.key];
    if (act) event.preventDefault();
    act?.();
  });

  const names = nodes.map(({ id, title }) => folded(`${id} ${title}`));
  find.addEventListener("input", () => {
    const words = folded(find.value).split(/\s+/).filter(Boolean);
    const found = [...nodes.keys()].filter((node) => words.length > 0 && words.every((word) => names[node].includes(word)));
    const note = found.length > 8 ? `and ${found.length - 8} more` : words.length > 0 && found.length === 0 ? "No title matches." : "";
    byId("found", HTMLElement).replaceChildren(...found.slice(0, 8).map(pick), note && element("li", "faint", note));
  });
  find.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    byId("found", HTMLElement).querySelector("button")?.click();
  });
  more.onclick = () => {
    step += 1;
    show();
    if (more.hidden) boxes.get(centre)?.button.focus();
  };
  byId("smaller", HTMLElement).onclick = () => zoom(scale / 1.25);
  byId("larger", HTMLElement).onclick = () => zoom(scale * 1.25);
  // The link that skips to the content changes the address too.
  addEventListener("hashchange", () => location.hash === "#main" || nodes.length === 0 || choose(named()));

  byId("graph", HTMLElement).hidden = false;
  byId("extent", HTMLElement).textContent =
    nodes.length > 0 ? `Showing everything: ${counted(nodes.length, "item", "items")}.` : "Nothing has been recorded yet.";
  if (nodes.length > 0) {
    if (isWhole) draw([...nodes.keys()], edges);
    choose(named() < 0 && !isWhole ? centre : named());
  }
})();
