/** Apart from the schema, as the command line is read before zod is loaded. */
export const MAX_TEAM_SIZE = 8;
