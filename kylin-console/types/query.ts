/** What the pages around a query read, besides its answer. */
declare namespace Api {
  interface SqlWords {
    reserved: string[];
    functions: string[];
  }

  interface Detail {
    sql: string;
    left_out: string[];
    answerable: boolean;
  }

  interface Remedy {
    changes: { cube: string; reasons: string[]; cube_desc: object }[];
    sufficient: string[];
  }

  interface DesignedCube {
    name: string;
    model_desc: Pick<Model, "name" | "fact_table"> & Partial<Model>;
    cube_desc: Pick<CubeDesc, "name" | "keep_rows">;
    queries: number[];
    estimate: Estimate & { dimensions: { name: string }[]; measures: { name: string }[] };
  }

  interface Design {
    cubes: DesignedCube[];
    unanswerable: { query: number; sql: string; reason: string }[];
    notes: string[];
  }

  interface Connection {
    postgres_port: number | null;
    loopback: boolean;
    tls: boolean;
  }
}
