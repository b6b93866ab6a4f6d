package io.baton.stall;

import static io.baton.stall.Waits.soon;

import io.baton.demo.Database;
import io.baton.rig.Node;

/** A trigger that makes PostgreSQL refuse one kind of write, until it is dropped. */
record RefusingTrigger(Database database) {
  static final String WORDS = "The audit rule forbids this";

  /** Creates it for an event such as {@code INSERT ON baton_finish}. */
  static RefusingTrigger before(String event, Database database) {
    // A sequence counts the refusals, since a rollback does not undo it.
    database.execute(
        """
        CREATE SEQUENCE refusals;
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN PERFORM nextval('refusals'); RAISE EXCEPTION '%s'; END $$;
        CREATE TRIGGER refuse BEFORE %s FOR EACH ROW EXECUTE FUNCTION refuse()
        """
            .formatted(WORDS, event));
    return new RefusingTrigger(database);
  }

  void awaitRefusals(Node node, int count) {
    String query = "SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM refusals";
    soon(node, count + " writes were refused").until(() -> database.number(query) >= count);
  }

  void drop() {
    database.execute("DROP FUNCTION refuse CASCADE");
  }
}
