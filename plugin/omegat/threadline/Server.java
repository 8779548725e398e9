package threadline;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Scanner;
import org.omegat.util.StaticUtils;

/** The running Threadline server, found through the files that it keeps for its user. */
final class Server {
    private static final String NOT_RUNNING = "Threadline is not running. Start it in a terminal: threadline serve";
    private static final int CONNECT_MS = 3_000;
    private static final int READ_MS = 600_000;

    private final String address;
    private final String token;

    /** The server does not have the document. */
    static final class NotOpen extends IOException {
        private static final long serialVersionUID = 1;

        NotOpen(String message) {
            super(message);
        }
    }

    private Server(String address, String token) {
        this.address = address;
        this.token = token;
    }

    static Server find() throws IOException {
        Path pointer = Paths.get(StaticUtils.getConfigDir(), "plugins", "threadline.path");
        if (!Files.exists(pointer)) {
            throw new IOException("The connector is not set up. Run in a terminal: threadline plugin omegat");
        }
        Path folder = Paths.get(read(pointer));
        if (!Files.exists(folder.resolve("address"))) {
            throw new IOException(NOT_RUNNING);
        }
        return new Server(read(folder.resolve("address")), read(folder.resolve("token")));
    }

    String post(String path, String json) throws IOException {
        // A proxy or a redirect would take the document somewhere that the user did not name.
        HttpURLConnection connection = (HttpURLConnection) new URL(address + path).openConnection(Proxy.NO_PROXY);
        connection.setInstanceFollowRedirects(false);
        connection.setConnectTimeout(CONNECT_MS);
        connection.setReadTimeout(READ_MS);
        connection.setRequestProperty("Authorization", "Bearer " + token);
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setDoOutput(true);
        int status;
        try {
            try (OutputStream body = connection.getOutputStream()) {
                body.write(json.getBytes(StandardCharsets.UTF_8));
            }
            status = connection.getResponseCode();
        } catch (ConnectException error) {
            throw new IOException(NOT_RUNNING, error);
        }
        if (status == HttpURLConnection.HTTP_OK) {
            return read(connection.getInputStream());
        }
        String reason = Json.field(read(connection.getErrorStream()), "error");
        String message = reason == null ? "Threadline answered with status " + status : reason;
        throw status == HttpURLConnection.HTTP_NOT_FOUND ? new NotOpen(message) : new IOException(message);
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8).trim();
    }

    private static String read(InputStream stream) {
        if (stream == null) {
            return "";
        }
        try (Scanner whole = new Scanner(stream, "UTF-8").useDelimiter("\\A")) {
            return whole.hasNext() ? whole.next() : "";
        }
    }
}
