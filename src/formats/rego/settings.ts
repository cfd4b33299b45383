import type { Json, JsonObject } from '../../documents/json.js';

/** What a Rego rule's `Delegation` tells the runner. It is stored in built modules, so its shape is a format. */
export type RegoSettings = {
  /** Gives the messages: a collection of strings, or of objects with a `msg`. */
  query: Query;
  /** The rule is written `deny := messages if …`, so it has no value unless it objects. Otherwise that is an error. */
  conditional?: boolean;
  /** The messages are dropped when this gives a list that holds `name`. */
  waiver?: Query & { name: string };
  /** Builds `input`, part by part. Where two parts have one place, the first that is not null holds. */
  input: InputPart[];
  /** The constant part of `data`. */
  data?: JsonObject;
  /** The objects that make up the rest of `data`. */
  collections?: Collection[];
  /** The rule reads who made the request, so an audit cannot judge it. */
  needsAuthor?: boolean;
};

/** An entrypoint and, when that is a whole package, the path to a rule in its value. */
export type Query = { entrypoint: string; path: string[] };

export type InputPart = {
  to: string[];
  /** This part adds to the top of `input` the keys that earlier ones left out. */
  merges?: boolean;
} & (
  | { value: Json }
  /** A path in the AdmissionReview. */
  | { from: string[] }
  /** The Namespace that the request is in. */
  | { fact: 'namespace' }
);

/** All objects of one kind. */
export type Collection = {
  apiVersion: string;
  kind: string;
  /** The rule reads no object outside the request's namespace, so the others need not be fetched. */
  ownNamespace?: boolean;
  /** Where an object goes in `data`. The steps `$apiVersion`, `$kind`, `$namespace` and `$name` stand for its own. */
  namespaced: string[];
  clusterScoped: string[];
};
