-- Run after the migrations. These values are packed already, and read whole: compressing them again wastes time,
-- and moving them out of their row costs a second look-up.
ALTER TABLE pages ALTER postings SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);
ALTER TABLE texts ALTER texts SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);
