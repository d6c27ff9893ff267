/** Item n takes a database from schema version n to n + 1. A released item never changes. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE sessions (
     key INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     root TEXT NOT NULL,
     cwd TEXT NOT NULL,
     title TEXT,
     first_prompt TEXT,
     head INTEGER,
     created INTEGER NOT NULL,
     updated INTEGER NOT NULL
   );
   CREATE INDEX sessions_by_project ON sessions (root, updated);

   CREATE TABLE entries (
     key INTEGER PRIMARY KEY,
     session INTEGER NOT NULL,
     parent INTEGER,
     id TEXT NOT NULL,
     kind TEXT NOT NULL,
     body TEXT NOT NULL
   );
   CREATE INDEX entries_by_session ON entries (session, key, parent, id, kind);

   CREATE TABLE requests (
     session INTEGER NOT NULL,
     time INTEGER NOT NULL,
     model TEXT NOT NULL,
     input INTEGER NOT NULL,
     output INTEGER NOT NULL,
     cache_read INTEGER NOT NULL,
     cache_write INTEGER NOT NULL,
     cost_usd REAL
   );
   CREATE INDEX requests_by_session ON requests (session);`,
];
