// What the page reads of the gateway's replies. proto/keyreel/v1 says what each field means.

export interface VersionInfo {
  id: string;
  name: string;
  type: string;
  version: number;
  digest: string;
  store: string;
  duration: number;
  createTime?: string;
  expireTime?: string;
  provenance?: {
    author: string;
    message: string;
    sourcePath: string;
    importOptions?: {clip?: string; clipIndex?: number; root?: string};
  };
}

export interface User {
  name: string;
  admin: boolean;
  grants: {project: string; role: string}[];
}

export interface Label {
  name: string;
  id: string;
  version: number;
  user: string;
  createTime: string;
}

export interface Lock {
  name: string;
  owner: string;
  message: string;
  expireTime: string;
}

export interface Comment {
  number: string;
  id: string;
  author: string;
  createTime: string;
  text: string;
  time?: number;
  joint: string;
}

export interface Notes {
  tags: string[];
  description: string;
}

export interface SearchHit {
  info: VersionInfo;
  notes?: Notes;
  labels: Label[];
}

export interface TimeRange {
  start: number;
  end: number;
}

export interface JointChange {
  name: string;
  kind: string;
  layer: string;
  ranges: TimeRange[];
  centimetres: number;
  degrees: number;
  scale: number;
}

export interface FieldChange {
  name: string;
  kind: string;
  before: string;
  after: string;
}

export interface Difference {
  joints: JointChange[];
  curves: {name: string; kind: string; ranges: TimeRange[]; amount: number}[];
  events: {name: string; kind: string; before?: {time: number}; after?: {time: number}}[];
  settings: FieldChange[];
  properties: FieldChange[];
}

export interface ChangePage {
  changes: {id: string; action: string}[];
  cursor: string;
}

export interface Receipt {
  info: VersionInfo;
  outcome: string;
  inherited: string[];
  warnings: string[];
  notes: string[];
}

export interface UploadReply {
  assets: Receipt[];
  failed: {name: string; message: string}[];
  warnings: string[];
  notes: string[];
}

export interface Formats {
  read: string[];
  write: string[];
}

export type Query = Record<string, string | number | boolean | string[] | undefined>;
