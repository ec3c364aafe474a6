/** The fields of the REST API that the console reads. See docs/dev/rules/rest.md. */
declare namespace Api {
  type Role = "query" | "operate" | "admin";
  type Row = (string | null)[];

  interface RoleHolder {
    roles: Record<string, Role>;
  }

  interface User extends RoleHolder {
    username: string;
    serverAdmin: boolean;
    groups: string[];
    ruled: string[];
    directory: boolean;
  }

  interface UserGroup extends RoleHolder {
    name: string;
    members: string[];
  }

  interface Rule {
    id: number;
    user: string | null;
    group: string | null;
    kind: "deny" | "hide" | "rows";
    table: string;
    columns: string[];
    condition: string;
    reach: string[];
    fault: string | null;
  }

  interface Project {
    name: string;
    description: string;
    override_kylin_properties: Record<string, string>;
    tables: string[];
    models: string[];
    realizations: { name: string }[];
  }

  interface Table {
    database: string;
    name: string;
    columns: { name: string; datatype: string }[];
  }

  interface Profile {
    rows: number;
    complete: boolean;
    columns: { name: string; cardinality: number; nulls: number }[];
    sample: Row[];
  }

  interface UploadTarget {
    table: string;
    exists: boolean;
    cubes: { project: string; name: string; view: string | null }[];
  }

  interface Imported {
    table: string;
    rows: number;
    notes: string[];
  }

  interface Lookup {
    table: string;
    alias: string;
    kind: string;
    join: { type: string; primary_key: string[]; foreign_key: string[] };
  }

  interface ComputedColumn {
    columnName: string;
    expression: string;
    datatype?: string;
    tableAlias?: string;
    tableIdentity?: string;
  }

  interface Model {
    name: string;
    description: string;
    fact_table: string;
    fact_table_alias: string;
    lookups: Lookup[];
    filter_condition: string;
    filter_implicit?: boolean;
    partition_desc: {
      partition_date_column: string | null;
      partition_date_format: string;
      partition_time_column?: string | null;
      partition_time_format?: string;
    };
    dimensions?: (string | { table: string; columns?: string[] })[];
    metrics?: string[];
    computed_columns?: ComputedColumn[];
    project?: string;
    projectName?: string;
  }

  interface Parameter {
    type: string;
    value: string;
    next_parameter?: Parameter | null;
  }

  interface Measure {
    name: string;
    function: { expression: string; parameter?: Parameter; returntype?: string; configuration?: object };
  }

  interface KeyColumn {
    column: string;
    encoding: string;
    isShardBy?: boolean;
  }

  interface Group {
    includes: string[];
    select_rule: { mandatory_dims: string[]; hierarchy_dims: string[][]; joint_dims: string[][]; dim_cap?: number };
  }

  interface Family {
    name: string;
    columns: { qualifier: string; measure_refs: string[] }[];
  }

  interface CubeDesc {
    name: string;
    model_name: string;
    description: string;
    dimensions: { table: string; column?: string | null; derived?: string[] | null }[];
    measures: Measure[];
    rowkey: { rowkey_columns: KeyColumn[] };
    aggregation_groups?: Group[];
    hbase_mapping?: { column_family: Family[] };
    partition_date_start: number | string;
    auto_merge_time_ranges: number[];
    volatile_range: number;
    retention_range: number;
    keep_rows?: boolean | string[];
    sort_rows_by?: string[];
    cuboids?: string[][];
    cuboid_black_list?: CuboidId[];
    override_kylin_properties: Record<string, string>;
  }

  interface Finding {
    field: string | null;
    message: string;
    /** Of a note: whether it says what saving means for ready segments. */
    segments?: boolean;
  }

  interface TrialFinding {
    part: "join" | "filter" | "computed_column";
    name: string;
    verdict: "fine" | "doubt" | "fault";
    message: string;
  }

  interface Check {
    problems: Finding[];
    notes: Finding[];
    outcome?: "created" | "changed" | "unchanged";
    cuboid_count?: number;
    sql?: string;
  }

  interface Estimate {
    cuboid_count: number;
    source_rows: number;
    size_bytes: number;
    kept_rows_bytes: number;
    build_ms: number;
    expansion_rate: number;
    expansion_warning: string | null;
  }

  interface Proposal {
    id: string;
    kind: string;
    reason: string;
    /** Fields to set, where null removes one. They may be in their short forms. */
    patch: object;
  }

  interface Advice {
    proposals: Proposal[];
    notes: string[];
  }

  interface Range {
    name: string;
    range: string;
    date_range_start: number;
    date_range_end: number;
    source_offset_start?: number;
    source_offset_end?: number;
  }

  interface Segment extends Range {
    uuid: string;
    status: "NEW" | "READY";
    last_build_job_id: string;
    last_build_time: number;
    input_records: number;
    size_bytes?: number;
    cells?: number;
    gaps?: Range[];
    messages?: { bad: number; lost_offsets: number };
    dropped_by_join?: Record<string, number>;
  }

  interface Stream {
    state: "off" | "starting" | "recovering" | "live" | "slowed" | "halted" | "paused" | "stopping";
    problem: string | null;
    lag_offsets: number;
    lag_millis: number;
    tail_messages: number;
    tail_bytes: number;
    job: string | null;
    bad_messages: number;
    last_bad: BadMessages["messages"];
  }

  interface BadMessages {
    count: number;
    messages: { partition: number; offset: number; reason: string; excerpt: string }[];
  }

  interface DryRun {
    jobs: Range[];
    restored: Segment[];
    retired: Segment[];
    notes: string[];
  }

  interface Checked {
    uuid: string;
    stale: string[] | null;
    expired: boolean;
    definition: string | null;
  }

  interface Needs {
    segments: Checked[];
    notes: string[];
  }

  interface Cube {
    name: string;
    model: string;
    status: "READY" | "DISABLED" | "UNREADABLE";
    partitionDateColumn: string | null;
    partitionDateStart: number;
    size_bytes: number;
    input_records_count: number;
    input_records_size: number;
    cuboid_count: number;
    segments: Segment[];
    undated_segment: Segment | null;
    project: string;
    is_streaming: boolean;
    job_statuses: Record<string, string>;
  }

  interface Operation {
    id: number;
    operation: string;
    user: string;
    time: number;
    added: (Range & { stored: boolean })[];
    retired: (Range & { stored: boolean })[];
    undoes: number[];
    undone_by: number | null;
  }

  interface Verdict {
    place: "segment" | "hole" | "undated" | "outside" | "dropped";
    range: string;
    segment: string | null;
    source_rows: number;
    cells: number;
    difference_count: number;
    differences: string[];
  }

  interface LatestVerify {
    user: string;
    time: number;
    running: boolean;
    outdated: boolean;
    error: string | null;
    verdicts: Verdict[];
  }

  /** Text where a number would lose digits. */
  type CuboidId = number | string;

  interface Cuboid {
    id: CuboidId;
    parent: CuboidId | null;
    rows: number;
    bytes: number;
  }

  interface Statistics {
    segment: string;
    dimensions: { name: string }[];
    cuboids: Cuboid[];
  }

  interface Hits {
    dimensions: string[];
    hits: number;
  }

  interface Step {
    id: string;
    name: string;
    step_status: string;
    duration_ms: number;
    progress: number;
    skipped: string | null;
    info: Record<string, string>;
    output: string[];
  }

  interface Job {
    uuid: string;
    operation: string;
    projectName: string;
    related_cube: string;
    reason: string | null;
    range: string;
    submitter: string;
    job_status: string;
    progress: number;
    submit_time: number;
    duration_ms: number;
    error: string | null;
    next_job: string | null;
    warnings: string[];
    retry: { number: number; delay_ms: number; cause: string } | null;
    steps: Step[];
  }

  interface QueryTable {
    table_SCHEM: string;
    table_NAME: string;
    columns: { column_NAME: string; type_NAME: string }[];
  }

  interface Scan {
    cube: string;
    cuboid: CuboidId;
    keptRows: boolean;
    segmentsRead: number;
    cells: number;
  }

  interface LoggedQuery {
    time: number;
    user: string;
    protocol: string;
    sql: string;
    sql_whole: boolean;
    outcome: "answered" | "pushed_down" | "refused" | "over_limit" | "invalid" | "stopped" | "failed";
    reason: string | null;
    duration_ms: number;
    rows_read: number;
    rows_returned: number;
    scans: { cube: string; dimensions: string[]; kept_rows: boolean }[];
  }

  interface Answer {
    /** `signed` is true of numbers alone. */
    columnMetas: { label: string; signed: boolean; approximate: boolean }[];
    results: Row[];
    duration: number;
    pushDown: boolean;
    approximate: boolean;
    unbuilt: { cube: string; range: string; end: number | null }[];
    scans: Scan[];
  }
}
