CREATE TABLE migrated (id integer);
