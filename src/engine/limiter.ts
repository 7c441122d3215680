export { Limiter } from "../model/limiter.ts";
