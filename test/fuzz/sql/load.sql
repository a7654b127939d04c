-- Loads people.
INSERT INTO dst SELECT id, mail, address.zip FROM src WHERE ts IS NOT NULL;