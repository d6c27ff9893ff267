export * from "../../platform/encoding.ts";
