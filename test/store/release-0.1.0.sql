-- A session database as Chanto 0.1.0 wrote it. Never edit it: add a file for each release that changes what is stored.
-- Its scratch folder is written as {root}.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
CREATE TABLE sessions (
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
   );
INSERT INTO sessions VALUES (1, '1c96cb5a-247a-4a7d-877b-ae3d57efaed6', '{root}/project', '{root}/project', 'First release', 'An early prompt', NULL, NULL, 0, 16777246, 1798903220631, 1798903221796, '{"lastPrompt":"Greet me","lastAnswer":"Grüße 你好","time":{"durationMs":923,"modelMs":169},"filesChanged":2}');
INSERT INTO entries VALUES (16777217, NULL, '4dafbb26-b63d-47ef-9f04-71dcdd3668b3', 'state', '{"kind":"state","key":"model","value":{"spec":"anthropic/scripted","think":true},"id":"4dafbb26-b63d-47ef-9f04-71dcdd3668b3","time":1798903220630}');
INSERT INTO entries VALUES (16777218, 16777217, 'afdb4785-f4fb-4632-99a2-183becf84c56', 'state', '{"kind":"state","key":"scheduling","value":false,"id":"afdb4785-f4fb-4632-99a2-183becf84c56","time":1798903220639}');
INSERT INTO entries VALUES (16777219, 16777218, '05e0a8ca-f6ec-40f7-a94b-944ffc7cdb56', 'reminder', '{"kind":"reminder","text":"<chanto>\nFolder: {root}/project\nGit: not a repository\nSystem: Linux\nDate: 2027-01-02\n</chanto>","key":"environment","id":"05e0a8ca-f6ec-40f7-a94b-944ffc7cdb56","time":1798903220642}');
INSERT INTO entries VALUES (16777220, 16777219, 'ac2f7eac-ad48-4089-97d4-e17f83a786d5', 'reminder', '{"kind":"reminder","text":"<chanto>\nSome of the files here:\n./: a.txt\n</chanto>","key":"files","id":"ac2f7eac-ad48-4089-97d4-e17f83a786d5","time":1798903220642}');
INSERT INTO entries VALUES (16777221, 16777220, '8a35a91a-aacf-4dd4-8b42-eb972545b03f', 'user', '{"kind":"user","content":[{"type":"text","text":"An early prompt"}],"id":"8a35a91a-aacf-4dd4-8b42-eb972545b03f","time":1798903220642}');
INSERT INTO entries VALUES (16777222, 16777221, 'b2d881aa-1cf1-4d3a-8e46-aff329c769cd', 'state', '{"kind":"state","key":"mode","value":"bypassPermissions","id":"b2d881aa-1cf1-4d3a-8e46-aff329c769cd","time":1798903220649}');
INSERT INTO entries VALUES (16777223, 16777222, '94d1bd5b-fd6c-4a49-b16b-b663322ff680', 'assistant', '{"kind":"assistant","model":"anthropic/scripted","content":[{"type":"text","text":"An early answer. word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word "}],"stop":"end","usage":{"input":2492,"output":505,"cacheRead":0,"cacheWrite":0,"costUsd":0},"id":"94d1bd5b-fd6c-4a49-b16b-b663322ff680","time":1798903220726}');
INSERT INTO entries VALUES (16777224, 16777223, '8b49e1e1-3a41-433f-9fca-e8e564d01090', 'compaction', '{"kind":"compaction","trigger":"manual","summary":"Summary of the early work.","tokensBefore":2997,"messages":[{"kind":"reminder","text":"<chanto>\nFolder: {root}/project\nGit: not a repository\nSystem: Linux\nDate: 2027-01-02\n</chanto>","key":"environment","id":"05e0a8ca-f6ec-40f7-a94b-944ffc7cdb56","time":1798903220642},{"kind":"reminder","text":"<chanto>\nSome of the files here:\n./: a.txt\n</chanto>","key":"files","id":"ac2f7eac-ad48-4089-97d4-e17f83a786d5","time":1798903220642},{"kind":"reminder","text":"<chanto>\nEarlier messages were replaced by this summary:\n\nSummary of the early work.\n</chanto>","id":"1bf0dc16-6008-4883-a1ba-98790e725894","time":1798903221040},{"kind":"user","content":[{"type":"text","text":"An early prompt"}],"id":"8a35a91a-aacf-4dd4-8b42-eb972545b03f","time":1798903220642},{"kind":"assistant","model":"anthropic/scripted","content":[{"type":"text","text":"An early answer. word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word "}],"stop":"end","usage":{"input":2492,"output":505,"cacheRead":0,"cacheWrite":0,"costUsd":0},"id":"94d1bd5b-fd6c-4a49-b16b-b663322ff680","time":1798903220726}],"id":"8b49e1e1-3a41-433f-9fca-e8e564d01090","time":1798903221041}');
INSERT INTO entries VALUES (16777225, 16777224, 'db50ca82-344d-43ce-bcfc-1ef93c20d907', 'user', '{"kind":"user","content":[{"type":"text","text":"Change the files"}],"id":"db50ca82-344d-43ce-bcfc-1ef93c20d907","time":1798903221063}');
INSERT INTO entries VALUES (16777226, 16777225, '3fc050f5-4e3f-4722-ab1d-5d0efd64b32d', 'assistant', '{"kind":"assistant","model":"anthropic/scripted","content":[{"type":"reasoning","text":"Look first.","opaque":{"signature":"signature-3"}},{"type":"text","text":"Reading it."},{"type":"call","id":"call_bc9c864689a9450fb1dd18771fa3886e","name":"Read","input":{"file_path":"a.txt"}}],"stop":"end","usage":{"input":3060,"output":11,"cacheRead":0,"cacheWrite":0,"costUsd":0},"id":"3fc050f5-4e3f-4722-ab1d-5d0efd64b32d","time":1798903221094}');
INSERT INTO entries VALUES (16777227, 16777226, 'c54b6e0c-43a3-4920-afbd-e56700dba067', 'result', '{"kind":"result","callId":"call_bc9c864689a9450fb1dd18771fa3886e","name":"Read","label":"a.txt","category":"read","content":[{"type":"text","text":"1\told"}],"status":"ok","durationMs":5,"display":{"summary":"1 line","data":{"type":"text","file":{"filePath":"{root}/project/a.txt","content":"old","numLines":1,"startLine":1,"totalLines":1},"seen":{"{root}/project/a.txt":"kx0ffw536z8u"}}},"id":"c54b6e0c-43a3-4920-afbd-e56700dba067","time":1798903221150}');
INSERT INTO entries VALUES (16777228, 16777227, '89012719-4c05-4dc3-8e68-5928157a5eec', 'assistant', '{"kind":"assistant","model":"anthropic/scripted","content":[{"type":"call","id":"call_cc727bed978b4d93a085bde3b42e3f35","name":"Edit","input":{"file_path":"a.txt","old_string":"old","new_string":"new"}}],"stop":"end","usage":{"input":3160,"output":15,"cacheRead":0,"cacheWrite":0,"costUsd":0},"id":"89012719-4c05-4dc3-8e68-5928157a5eec","time":1798903221172}');
INSERT INTO entries VALUES (16777229, 16777228, 'fab31ea0-8395-4473-b854-3a47d83a1edd', 'state', '{"kind":"state","key":"checkpoint","value":{"promptId":"8a35a91a-aacf-4dd4-8b42-eb972545b03f","root":"{root}/project","snapshot":"6fb9493d2c4451ee648f8e5a0bd59592852739b4"},"id":"fab31ea0-8395-4473-b854-3a47d83a1edd","time":1798903221184}');
INSERT INTO entries VALUES (16777230, 16777229, 'f4feca88-4467-4c4d-ba87-f7ea30777de5', 'state', '{"kind":"state","key":"checkpoint","value":{"promptId":"db50ca82-344d-43ce-bcfc-1ef93c20d907","root":"{root}/project","snapshot":"6fb9493d2c4451ee648f8e5a0bd59592852739b4"},"id":"f4feca88-4467-4c4d-ba87-f7ea30777de5","time":1798903221194}');
INSERT INTO entries VALUES (16777231, 16777230, '3df2129f-1de8-42d5-a5a0-e18e7deb5502', 'state', '{"kind":"state","key":"checkpoint-step","value":{"id":"f1e1a668-00fb-41cf-b88e-33ca4c6a8573","root":"{root}/project","startedAt":1798903221195,"files":[{"path":"{root}/project/a.txt","before":{"hash":"3367afdbbf91e638efe983616377c60477cc6612","mode":33188},"after":"unknown"}]},"id":"3df2129f-1de8-42d5-a5a0-e18e7deb5502","time":1798903221196}');
INSERT INTO entries VALUES (16777232, 16777231, 'ec5c9231-81d8-4584-abd8-0f7e9eaea9cf', 'state', '{"kind":"state","key":"checkpoint-step","value":{"id":"f1e1a668-00fb-41cf-b88e-33ca4c6a8573","root":"{root}/project","startedAt":1798903221195,"files":[{"path":"{root}/project/a.txt","before":{"hash":"3367afdbbf91e638efe983616377c60477cc6612","mode":33188},"after":{"hash":"3e757656cf36eca53338e520d134963a44f793f8","mode":33188}}]},"id":"ec5c9231-81d8-4584-abd8-0f7e9eaea9cf","time":1798903221228}');
INSERT INTO entries VALUES (16777233, 16777232, '75cb0944-4412-4ba9-9e1f-d1c4420d5581', 'result', '{"kind":"result","callId":"call_cc727bed978b4d93a085bde3b42e3f35","name":"Edit","label":"a.txt","category":"edit","content":[{"type":"text","text":"Updated a.txt (+1 -1)."}],"status":"ok","durationMs":20,"display":{"changes":[{"path":"a.txt","kind":"modified","added":1,"removed":1,"hunks":[{"oldStart":1,"oldLines":1,"newStart":1,"newLines":1,"lines":["-old","+new"]}]}],"data":{"filePath":"{root}/project/a.txt","originalFile":"old\n","structuredPatch":[{"oldStart":1,"oldLines":1,"newStart":1,"newLines":1,"lines":["-old","+new"]}],"userModified":false,"oldString":"old","newString":"new","replaceAll":false,"seen":{"{root}/project/a.txt":"393bu9b4n5yr5"}}},"id":"75cb0944-4412-4ba9-9e1f-d1c4420d5581","time":1798903221244}');
INSERT INTO entries VALUES (16777234, 16777233, '1c5e1907-e04a-4758-b4fc-68e656107913', 'assistant', '{"kind":"assistant","model":"anthropic/scripted","content":[{"type":"call","id":"call_ef39004d6eba45d986df21fd280eb6ae","name":"Bash","input":{"command":"echo made | tee b.txt"}}],"stop":"end","usage":{"input":3246,"output":9,"cacheRead":0,"cacheWrite":0,"costUsd":0},"id":"1c5e1907-e04a-4758-b4fc-68e656107913","time":1798903221276}');
INSERT INTO entries VALUES (16777235, 16777234, 'e9586b27-b082-4004-abde-da08471c4dfb', 'state', '{"kind":"state","key":"checkpoint-step","value":{"id":"ad971fd2-7947-4a1c-a295-e091bebcb5ec","root":"{root}/project","startedAt":1798903221501,"command":{"label":"echo made | tee b.txt","before":"52091973f5fe13f718883d01d8379e2c6926bc2f"}},"id":"e9586b27-b082-4004-abde-da08471c4dfb","time":1798903221501}');
INSERT INTO entries VALUES (16777236, 16777235, '2135be85-995a-43ad-950f-acee8c9f8610', 'result', '{"kind":"result","callId":"call_ef39004d6eba45d986df21fd280eb6ae","name":"Bash","label":"echo made | tee b.txt","category":"shell","content":[{"type":"text","text":"made"}],"status":"ok","durationMs":25,"display":{"summary":"Completed · exit 0","exitCode":0,"data":{"stdout":"made","stderr":"","interrupted":false,"isImage":false}},"id":"2135be85-995a-43ad-950f-acee8c9f8610","time":1798903221528}');
INSERT INTO entries VALUES (16777237, 16777236, '129429f6-1961-4d54-b34b-8e81253088dd', 'assistant', '{"kind":"assistant","model":"anthropic/scripted","content":[{"type":"text","text":"Both files are written."}],"stop":"end","usage":{"input":3322,"output":6,"cacheRead":0,"cacheWrite":0,"costUsd":0},"id":"129429f6-1961-4d54-b34b-8e81253088dd","time":1798903221544}');
INSERT INTO entries VALUES (16777238, 16777237, 'd0663478-8aa2-4143-9c63-d5e9ffd338b4', 'state', '{"kind":"state","key":"checkpoint-step","value":{"id":"ad971fd2-7947-4a1c-a295-e091bebcb5ec","root":"{root}/project","startedAt":1798903221501,"command":{"label":"echo made | tee b.txt","before":"52091973f5fe13f718883d01d8379e2c6926bc2f","durationMs":26,"after":"81403e5900aedb9b4ccaa1fe426bfdd9f1b32274","older":[],"others":[],"sample":["{root}/project/b.txt"],"count":1}},"id":"d0663478-8aa2-4143-9c63-d5e9ffd338b4","time":1798903221645}');
INSERT INTO entries VALUES (16777239, 16777238, '7cdee8a9-804a-4651-ba82-660247352813', 'changes', '{"kind":"changes","callId":"call_ef39004d6eba45d986df21fd280eb6ae","files":[{"path":"b.txt","kind":"created","added":1,"removed":0,"hunks":[{"oldStart":1,"oldLines":0,"newStart":1,"newLines":1,"lines":["+made"]}]}],"more":0,"id":"7cdee8a9-804a-4651-ba82-660247352813","time":1798903221663}');
INSERT INTO entries VALUES (16777240, 16777239, 'e6e61cf3-a47c-447c-b823-7474ad3266ac', 'user', '{"kind":"user","content":[{"type":"text","text":"A prompt that was undone"}],"id":"e6e61cf3-a47c-447c-b823-7474ad3266ac","time":1798903221687}');
INSERT INTO entries VALUES (16777241, 16777240, '8703bb9e-530d-485d-a1a6-58cd4e0c3424', 'assistant', '{"kind":"assistant","model":"anthropic/scripted","content":[{"type":"text","text":"An answer that was undone."}],"stop":"end","usage":{"input":3362,"output":7,"cacheRead":0,"cacheWrite":0,"costUsd":0},"id":"8703bb9e-530d-485d-a1a6-58cd4e0c3424","time":1798903221700}');
INSERT INTO entries VALUES (16777242, 16777241, '0b5402e9-0512-49b2-bdf2-372f2d1e56d3', 'state', '{"kind":"state","key":"checkpoint","value":{"promptId":"e6e61cf3-a47c-447c-b823-7474ad3266ac","root":"{root}/project","snapshot":"81403e5900aedb9b4ccaa1fe426bfdd9f1b32274"},"id":"0b5402e9-0512-49b2-bdf2-372f2d1e56d3","time":1798903221721}');
INSERT INTO entries VALUES (16777243, 16777239, '1658e038-f5a7-47f1-bd95-435d88e06a53', 'state', '{"kind":"state","key":"mode","value":"bypassPermissions","id":"1658e038-f5a7-47f1-bd95-435d88e06a53","time":1798903221742}');
INSERT INTO entries VALUES (16777244, 16777243, '92e3a154-f3ce-43c5-86b2-2e87b2ce7981', 'state', '{"kind":"state","key":"redo","value":{"conversation":{"sessionId":"1c96cb5a-247a-4a7d-877b-ae3d57efaed6","head":"0b5402e9-0512-49b2-bdf2-372f2d1e56d3"},"root":"{root}/project","moves":[]},"id":"92e3a154-f3ce-43c5-86b2-2e87b2ce7981","time":1798903221742}');
INSERT INTO entries VALUES (16777245, 16777244, '4fd1e61f-ffe2-49ae-93be-b3a5e0aacff1', 'user', '{"kind":"user","content":[{"type":"text","text":"Greet me"}],"id":"4fd1e61f-ffe2-49ae-93be-b3a5e0aacff1","time":1798903221780}');
INSERT INTO entries VALUES (16777246, 16777245, '5cd87ab2-e60d-4b03-abc8-dbecb252ad23', 'assistant', '{"kind":"assistant","model":"anthropic/scripted","content":[{"type":"text","text":"Grüße 你好"}],"stop":"end","usage":{"input":3358,"output":2,"cacheRead":0,"cacheWrite":0,"costUsd":0},"id":"5cd87ab2-e60d-4b03-abc8-dbecb252ad23","time":1798903221796}');
INSERT INTO requests VALUES (1, 1, 1798903220724, 'anthropic/scripted', 2492, 505, 0, 0, 0, NULL, '{"system":700312507,"tools":2343389234,"think":true}');
INSERT INTO requests VALUES (2, 1, 1798903221033, 'anthropic/scripted', 3176, 7, 0, 0, 0, NULL, '{"system":700312507,"tools":2343389234,"think":true}');
INSERT INTO requests VALUES (3, 1, 1798903221089, 'anthropic/scripted', 3060, 11, 0, 0, 0, NULL, '{"system":700312507,"tools":2343389234,"think":true}');
INSERT INTO requests VALUES (4, 1, 1798903221171, 'anthropic/scripted', 3160, 15, 0, 0, 0, NULL, '{"system":700312507,"tools":2343389234,"think":true}');
INSERT INTO requests VALUES (5, 1, 1798903221275, 'anthropic/scripted', 3246, 9, 0, 0, 0, NULL, '{"system":700312507,"tools":2343389234,"think":true}');
INSERT INTO requests VALUES (6, 1, 1798903221544, 'anthropic/scripted', 3322, 6, 0, 0, 0, NULL, '{"system":700312507,"tools":2343389234,"think":true}');
INSERT INTO requests VALUES (7, 1, 1798903221696, 'anthropic/scripted', 3362, 7, 0, 0, 0, NULL, '{"system":700312507,"tools":2343389234,"think":true}');
INSERT INTO requests VALUES (8, 1, 1798903221796, 'anthropic/scripted', 3358, 2, 0, 0, 0, NULL, '{"system":700312507,"tools":2343389234,"think":true}');
INSERT INTO ledger VALUES (1, '2027-01-02', 1, '', 4, 0, 0, 0, 0, 0, 0, 0);
INSERT INTO ledger VALUES (2, '2027-01-02', 1, 'anthropic/scripted', 0, 8, 25176, 562, 0, 0, 0, 0);
INSERT INTO spoken (rowid, text) VALUES (16777221, 'An early prompt');
INSERT INTO spoken (rowid, text) VALUES (16777223, 'An early answer. word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word ');
INSERT INTO spoken (rowid, text) VALUES (16777225, 'Change the files');
INSERT INTO spoken (rowid, text) VALUES (16777226, 'Reading it.');
INSERT INTO spoken (rowid, text) VALUES (16777237, 'Both files are written.');
INSERT INTO spoken (rowid, text) VALUES (16777240, 'A prompt that was undone');
INSERT INTO spoken (rowid, text) VALUES (16777241, 'An answer that was undone.');
INSERT INTO spoken (rowid, text) VALUES (16777245, 'Greet me');
INSERT INTO spoken (rowid, text) VALUES (16777246, 'Grüße 你好');
