// The shapes that `data.rs` writes, and the globals that other script files set.

interface Status {
  key: string;
  word: string;
  meaning: string;
}

/** An entry or a session; or a file or an outside source, which has no status and no page. */
interface Thing {
  id: string;
  title: string;
  kind: string;
  status?: string;
  href?: string;
}

interface Searchable extends Thing {
  text: string;
  labels: string;
  behind?: boolean;
}

/** The premise and the entry, as positions among the nodes, and how the entry depends on it. */
type Edge = [number, number, "rests-on" | "challenged-by" | "replaces"];

declare const ceraSearch: { statuses: Status[]; documents: Searchable[] };
declare const ceraGraph: { statuses: Status[]; nodes: Thing[]; edges: Edge[] };
declare const dagre: typeof import("@dagrejs/dagre");
