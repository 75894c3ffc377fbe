-- Failing cases as values: the text, compressed with zlib. Its header has the launch and the inputs' seed.
CREATE TABLE cases (number INTEGER PRIMARY KEY, packed BLOB NOT NULL);

-- Numbers from `first` up to `stop` were drawn by the generators of another release.
CREATE TABLE retired (first INTEGER PRIMARY KEY, stop INTEGER NOT NULL, release TEXT NOT NULL);
