// Walks over the graph, and the choice of what to draw. Nothing here touches the page.
/* exported Network */
"use strict";

/**
 * All that can be reached from a node, nearest first, each with the edge that led to it.
 * @typedef {Map<number, Edge>} Reach
 */

class Network {
  /**
   * @param {Thing[]} nodes
   * @param {Edge[]} edges
   */
  constructor(nodes, edges) {
    this.nodes = nodes;
    this.edges = edges;
    /** @type {Edge[][]} */
    this.touching = nodes.map(() => []);
    for (const edge of edges) {
      this.touching[edge[0]].push(edge);
      this.touching[edge[1]].push(edge);
    }
  }

  /** @param {number} node */
  isRetired(node) {
    return ["superseded", "retracted"].includes(this.nodes[node].status ?? "");
  }

  /**
   * Whether a walk follows an edge. A retired entry can no longer break.
   * @param {Edge} edge
   * @param {"up" | "down"} direction
   */
  carries([, entry, link], direction) {
    return link !== "replaces" && (direction === "up" || !this.isRetired(entry));
  }

  /**
   * @param {number} start
   * @param {"up" | "down"} direction
   */
  reach(start, direction) {
    /** @type {Reach} */
    const reached = new Map();
    const queue = [start];
    for (const node of queue) {
      for (const edge of this.touching[node]) {
        const [near, far] = direction === "up" ? [edge[1], edge[0]] : [edge[0], edge[1]];
        if (near === node && far !== start && !reached.has(far) && this.carries(edge, direction)) {
          reached.set(far, edge);
          queue.push(far);
        }
      }
    }
    return reached;
  }

  /** The entries with the most links, which are good places to start. */
  hubs() {
    const entries = [...this.nodes.keys()].filter((node) => this.nodes[node].href && !this.isRetired(node));
    return entries.sort((a, b) => this.touching[b].length - this.touching[a].length);
  }

  /**
   * Keeps at most `abreast` nodes at each distance, so that a much-cited entry is not drawn as one endless column.
   * @param {number} centre
   * @param {[number, Edge][]} side
   * @param {number} abreast
   */
  static narrowed(centre, side, abreast) {
    const depths = new Map([[centre, 0]]);
    /** @type {number[]} */
    const counts = [];
    return side.filter(([node, [from, to]]) => {
      const depth = depths.get(from === node ? to : from);
      if (depth === undefined || counts[depth] === abreast) return false;
      counts[depth] = (counts[depth] ?? 0) + 1;
      depths.set(node, depth + 1);
      return true;
    });
  }

  /**
   * At most `limit` nodes, taken in turn from above and below the centre, and their edges. Layout time grows fast
   * with the edges, so those that tie a node to the centre come first, and others only while there is room.
   * @param {number} centre
   * @param {{limit: number, abreast: number}} room
   */
  around(centre, { limit, abreast }) {
    /** @type {[number, Edge][]} */
    const replacements = this.touching[centre]
      .filter(([, , link]) => link === "replaces")
      .map((edge) => [edge[0] === centre ? edge[1] : edge[0], edge]);
    const sides = [[...this.reach(centre, "up")], [...this.reach(centre, "down")], replacements];
    const slim = sides.map((side) => Network.narrowed(centre, side, abreast));
    const nodes = new Set([centre]);
    /** @type {Set<Edge>} */
    const edges = new Set();
    for (let at = 0; at < limit; at += 1) {
      for (const side of slim.filter((side) => at < side.length)) {
        if (nodes.size === limit) break;
        nodes.add(side[at][0]);
        edges.add(side[at][1]);
      }
    }
    const inside = new Set([...nodes].flatMap((node) => this.touching[node]).filter(([a, b]) => nodes.has(a) && nodes.has(b)));
    for (const edge of inside) if (edges.size < 2 * limit) edges.add(edge);
    const wanted = new Set([centre, ...sides.flat().map(([node]) => node)]);
    return { nodes: [...nodes], edges: [...edges], nodesLeft: wanted.size - nodes.size, edgesLeft: inside.size - edges.size };
  }
}
