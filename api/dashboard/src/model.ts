/* The replies that the dashboard reads, as openapi.yaml describes them. */

export interface Pipeline {
  pipeline_id: string;
  name: string;
  state: string;
  health: string;
  cause?: string;
  spec?: { continuous?: boolean; catalog?: string; schema?: string; target?: string };
  latest_updates: { update_id: string; state: string; creation_time: string }[];
}

export interface Job {
  flow?: string;
  lane: string;
  strategy?: string;
  reason: string;
  state: string;
  start_time: number;
  end_time?: number;
  rows_in: number;
  rows_out: number;
  peak_memory_bytes: number;
  error?: string;
}

export interface FlowState {
  name: string;
  table: string;
  state: string;
  progress: number;
  rows_out: number;
  eta_ms?: number;
  error?: string;
}

export interface Update {
  update_id: string;
  state: string;
  cause: string;
  creation_time: number;
  end_time?: number;
  full_refresh: boolean;
  validate_only: boolean;
  continuous?: boolean;
  full_refresh_selection?: string[];
  errors?: string[];
  flows: FlowState[];
  jobs: Job[];
}

export interface Flow {
  name: string;
  table: string;
  type: string;
  inputs: string[];
  comment?: string;
  expectations: { name: string; condition: string; action: string }[];
}

export interface Counts {
  name: string;
  passed_records: number;
  failed_records: number;
}

export interface Table {
  name: string;
  active: boolean;
  version?: number;
  rows: number;
  bytes: number;
  files: number;
  commit_time?: number;
  last_job?: Job;
  expectations?: Counts[];
}

export interface TableDetails extends Table {
  columns: { name: string; type_text: string; comment?: string }[];
  history: { version: number; kind: string; time: number }[];
  quality: { time: number; expectations: Counts[] }[];
}

export interface LaneJob {
  kind: string;
  pipeline_id?: string;
  pipeline_name?: string;
  table?: string;
  flow?: string;
  lane: string;
  state: string;
  strategy?: string;
  reason?: string;
  start_time?: number;
  end_time?: number;
  progress?: number;
  waits_for?: string;
}

export interface Lanes {
  time: number;
  lanes: { name: string; slots: number; slot_bytes: number; running: number; waiting: number }[];
  jobs: LaneJob[];
}

export interface PipelineEvent {
  id: string;
  timestamp: string;
  level: string;
  event_type: string;
  message: string;
}

export interface Statement {
  statement_id: string;
  status: { state: string; error?: { message: string } };
  manifest?: {
    truncated: boolean;
    schema: { columns: { name: string; type_text: string; type_name: string }[] };
  };
  result?: { data_array?: (string | null)[][] };
}
