export { ArtelError } from "../error.js";
export { createApi } from "./api.js";
export type { Api, ApiOptions, Live, LiveQuery, LiveState, Schemas } from "./types.js";
