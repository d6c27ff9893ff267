import { version } from "../../package.json";

export const VERSION: string = version;

export const VERSION_LINE: string = `${version} (Chanto)`;
