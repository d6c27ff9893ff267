/** Item n takes a database from schema version n to n + 1. A released item never changes. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE sessions (
     key INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     root TEXT NOT NULL,
     cwd TEXT NOT NULL,
     title TEXT,
     first_prompt TEXT,
     parent_id TEXT,
     fork_index INTEGER,
     archived INTEGER NOT NULL DEFAULT 0,
     head INTEGER,
     created INTEGER NOT NULL,
     updated INTEGER NOT NULL,
     digest TEXT
   );
   CREATE INDEX sessions_by_project ON sessions (root, updated);

   CREATE TABLE entries (
     key INTEGER PRIMARY KEY,
     parent INTEGER,
     id TEXT NOT NULL,
     kind TEXT NOT NULL,
     body TEXT NOT NULL
   );
   CREATE VIRTUAL TABLE spoken USING fts5 (text, content = '', columnsize = 0, tokenize = 'trigram');

   CREATE TABLE requests (
     key INTEGER PRIMARY KEY,
     session INTEGER NOT NULL,
     time INTEGER NOT NULL,
     model TEXT NOT NULL,
     input INTEGER NOT NULL,
     output INTEGER NOT NULL,
     cache_read INTEGER NOT NULL,
     cache_write INTEGER NOT NULL,
     cost_usd REAL,
     agent TEXT,
     setup TEXT
   );
   CREATE INDEX requests_by_session ON requests (session);

   CREATE TABLE ledger (
     key INTEGER PRIMARY KEY,
     day TEXT NOT NULL,
     session INTEGER NOT NULL,
     model TEXT NOT NULL,
     prompts INTEGER NOT NULL,
     requests INTEGER NOT NULL,
     input INTEGER NOT NULL,
     output INTEGER NOT NULL,
     cache_read INTEGER NOT NULL,
     cache_write INTEGER NOT NULL,
     cost_usd REAL NOT NULL,
     unpriced INTEGER NOT NULL,
     UNIQUE (day, session, model)
   );

   CREATE TABLE pull_requests (
     key INTEGER PRIMARY KEY,
     session INTEGER NOT NULL,
     url TEXT NOT NULL,
     UNIQUE (session, url)
   );`,
];
