-- Zero stands for "none" or "unknown" throughout. Times are Unix seconds unless they say otherwise.

CREATE TABLE guilds (
    slot INTEGER PRIMARY KEY AUTOINCREMENT,  -- stands for the guild elsewhere, in 1 byte and not 8
    id INTEGER NOT NULL UNIQUE,
    settings TEXT NOT NULL DEFAULT '{}',     -- JSON; see settings.py
    revision INTEGER NOT NULL DEFAULT 0,     -- tells other processes that their caches are stale
    next_word INTEGER NOT NULL DEFAULT 1,    -- word ids are never reused
    application INTEGER NOT NULL DEFAULT 0,  -- the Discord application last seen in the guild
    left_at INTEGER NOT NULL DEFAULT 0
) STRICT;

-- All that anyone wrote: the spelling of each word, and the word ids of each message.
-- When SQLite moves a row between pages it can leave a copy behind, even under secure_delete.
-- Rows here never move: they are only appended, and erased by overwriting them in place.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE words (
    guild INTEGER NOT NULL,
    id INTEGER NOT NULL,
    hash INTEGER NOT NULL,  -- XXH3-64 of the spelling
    text INTEGER NOT NULL,  -- UTF-8
    uses INTEGER NOT NULL,
    PRIMARY KEY (guild, id)
) STRICT, WITHOUT ROWID;

CREATE UNIQUE INDEX words_by_hash ON words (guild, hash);

CREATE TRIGGER erase_word AFTER DELETE ON words BEGIN
    UPDATE texts SET bytes = zeroblob(length(bytes)) WHERE id = old.text;
END;

-- Where messages came from; see places.py.
CREATE TABLE places (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    guild INTEGER NOT NULL,
    channel INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    file TEXT NOT NULL,
    shared INTEGER NOT NULL,
    mirror INTEGER NOT NULL,
    UNIQUE (guild, channel, thread, file, shared, mirror)
) STRICT;

CREATE TABLE chains (
    guild INTEGER NOT NULL,
    id INTEGER NOT NULL,  -- Discord's message id; negative if a file gave none
    place INTEGER NOT NULL,
    author INTEGER NOT NULL,
    text INTEGER NOT NULL,  -- word ids, 32 bits each, little-endian
    PRIMARY KEY (guild, id)
) STRICT, WITHOUT ROWID;

CREATE INDEX chains_by_place ON chains (guild, place, id);

CREATE TRIGGER erase_chain AFTER DELETE ON chains BEGIN
    UPDATE texts SET bytes = zeroblob(length(bytes)) WHERE id = old.text;
END;

-- Versions of a message from before `until` (Unix milliseconds) are never learned again.
CREATE TABLE withdrawals (
    guild INTEGER NOT NULL,
    id INTEGER NOT NULL,
    until INTEGER NOT NULL,
    PRIMARY KEY (guild, id)
) STRICT, WITHOUT ROWID;

-- See members.py.
CREATE TABLE members (
    guild INTEGER NOT NULL,
    id INTEGER NOT NULL,
    choice TEXT NOT NULL CHECK (choice IN ('', 'in', 'out')),
    ignored INTEGER NOT NULL,
    imitation INTEGER NOT NULL,
    since INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    PRIMARY KEY (guild, id)
) STRICT, WITHOUT ROWID;

-- See cursors.py.
CREATE TABLE cursors (
    guild INTEGER NOT NULL,
    room INTEGER NOT NULL,
    channel INTEGER NOT NULL,
    synced INTEGER NOT NULL,
    before INTEGER NOT NULL,
    swept_at INTEGER NOT NULL,
    whole INTEGER NOT NULL,
    PRIMARY KEY (guild, room)
) STRICT, WITHOUT ROWID;

-- What the buttons on a generated message need; see posts.py.
CREATE TABLE posts (
    guild INTEGER NOT NULL,
    id INTEGER NOT NULL,
    details TEXT NOT NULL,  -- JSON, with ids and no text
    PRIMARY KEY (guild, id)
) STRICT, WITHOUT ROWID;
