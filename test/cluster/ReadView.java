import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.StringJoiner;

/** Prints views as a BI tool reads them, each row after its view's name. Arguments: URL SCHEMA.VIEW... */
public class ReadView {
  public static void main(String[] arguments) throws SQLException {
    try (Connection connection = DriverManager.getConnection(arguments[0])) {
      connection.setAutoCommit(false);
      connection.setReadOnly(true);
      for (int i = 1; i < arguments.length; i++) {
        checkColumns(connection, arguments[i]);
        printRows(connection, arguments[i]);
      }
    }
  }

  private static void checkColumns(Connection connection, String view) throws SQLException {
    String[] name = view.split("\\.");
    try (ResultSet columns = connection.getMetaData().getColumns(null, name[0], name[1], "%")) {
      if (!columns.next()) throw new SQLException(view + " is not in the driver's catalogue");
      do {
        int type = columns.getInt("DATA_TYPE");
        // JDBC has no type for an interval, but the driver has a class.
        boolean unknown = type == Types.OTHER && !columns.getString("TYPE_NAME").equals("interval");
        if (unknown || type == Types.ARRAY || type == Types.STRUCT) {
          throw new SQLException(view + "." + columns.getString("COLUMN_NAME") + " is not a plain scalar");
        }
      } while (columns.next());
    }
  }

  private static void printRows(Connection connection, String view) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement("SELECT * FROM " + view)) {
      query.setFetchSize(7);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          StringJoiner line = new StringJoiner("\t").add(view);
          for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
            Object value = rows.getObject(column);
            line.add(value == null ? "" : value.toString());
          }
          System.out.println(line);
        }
      }
    }
  }
}
