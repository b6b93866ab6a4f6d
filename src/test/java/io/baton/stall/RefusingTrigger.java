package io.baton.stall;

import static io.baton.stall.Waits.soon;

import io.baton.demo.Database;
import io.baton.rig.Node;

/** A trigger that makes PostgreSQL refuse one kind of write, until it is dropped. */
public record RefusingTrigger(Database database) {
  static final String WORDS = "The audit rule forbids this";

  /** Creates it for an event such as {@code INSERT ON baton_finish}. */
  static RefusingTrigger before(String event, Database database) {
    return before(event, "TRUE", database);
  }

  /** The same for the rows that meet a condition, such as {@code NEW.batch = 'order-1'}. */
  public static RefusingTrigger before(String event, String condition, Database database) {
    // A sequence counts the refusals, since a rollback does not undo it.
    database.execute(
        """
        CREATE SEQUENCE refusals;
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN PERFORM nextval('refusals'); RAISE EXCEPTION '%s'; END $$;
        CREATE TRIGGER refuse BEFORE %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION refuse()
        """
            .formatted(WORDS, event, condition));
    return new RefusingTrigger(database);
  }

  public void awaitRefusals(Node node, int count) {
    String query = "SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM refusals";
    soon(node, count + " writes were refused").until(() -> database.number(query) >= count);
  }

  public void drop() {
    database.execute("DROP FUNCTION refuse CASCADE");
  }
}
