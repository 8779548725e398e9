package threadline;

import java.util.List;
import java.util.StringJoiner;

/** As much JSON as the connector needs: the JDK has none, and OmegaT's versions ship different libraries. */
final class Json {
    private final String text;

    /** An object of names and values in turn. A value is null, a string, a list or another object. */
    Json(Object... members) {
        StringJoiner joined = new StringJoiner(",", "{", "}");
        for (int at = 0; at < members.length; at += 2) {
            joined.add(spell(members[at]) + ":" + spell(members[at + 1]));
        }
        text = joined.toString();
    }

    static String object(Object... members) {
        return new Json(members).text;
    }

    /** The first string member of that name in the server's compact JSON, or null. */
    static String field(String json, String name) {
        String lead = spell(name) + ":\"";
        int start = json.indexOf(lead);
        if (start < 0) {
            return null;
        }
        StringBuilder value = new StringBuilder();
        for (int at = start + lead.length(); json.charAt(at) != '"'; at++) {
            if (json.charAt(at) != '\\') {
                value.append(json.charAt(at));
            } else if (json.charAt(++at) == 'u') {
                value.append((char) Integer.parseInt(json.substring(at + 1, at + 5), 16));
                at += 4;
            } else {
                value.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(json.charAt(at))));
            }
        }
        return value.toString();
    }

    private static String spell(Object value) {
        if (value instanceof Json) {
            return ((Json) value).text;
        }
        if (value instanceof List) {
            StringJoiner joined = new StringJoiner(",", "[", "]");
            ((List<?>) value).forEach(item -> joined.add(spell(item)));
            return joined.toString();
        }
        if (value == null) {
            return "null";
        }
        StringBuilder quoted = new StringBuilder("\"");
        for (char each : ((String) value).toCharArray()) {
            boolean isSpecial = each < ' ' || each == '"' || each == '\\';
            quoted.append(isSpecial ? String.format("\\u%04x", (int) each) : String.valueOf(each));
        }
        return quoted.append('"').toString();
    }
}
