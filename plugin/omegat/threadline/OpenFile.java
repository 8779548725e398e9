package threadline;

import java.io.File;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.omegat.core.data.IProject;
import org.omegat.core.data.ProjectProperties;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.data.TMXEntry;

/** Keeps the server's copy of the file in the editor up to date, sending only what has changed. */
final class OpenFile {
    /** With more new translations than this, sending the file again is quicker than confirming each. */
    private static final int MOST_CONFIRMATIONS = 20;

    private String address;
    private List<Object> sentState;
    private List<String> sentTargets;

    String suggest(IProject project, SourceTextEntry entry, String source, String target) throws IOException {
        Server server = Server.find();
        try {
            return ask(server, project, entry, source, target);
        } catch (Server.NotOpen closed) {
            // The server has been restarted, or has closed the file to make room.
            forget();
            return ask(server, project, entry, source, target);
        }
    }

    private String ask(Server server, IProject project, SourceTextEntry entry, String source, String target)
            throws IOException {
        for (IProject.FileInfo file : project.getProjectFiles()) {
            int position = file.entries.indexOf(entry);
            if (position >= 0) {
                String segments = synchronise(server, project, file, source, target);
                return Json.field(server.post(segments + position + "/suggest", "{}"), "translation");
            }
        }
        return null;
    }

    private synchronized void forget() {
        sentState = null;
    }

    /** Gives the address of the file's segments. */
    private synchronized String synchronise(Server server, IProject project, IProject.FileInfo file,
            String source, String target) throws IOException {
        ProjectProperties folders = project.getProjectProperties();
        List<String> targets = new ArrayList<>();
        for (SourceTextEntry entry : file.entries) {
            targets.add(confirmed(project.getTranslationInfo(entry)));
        }
        // Reloading a project makes new objects for its files.
        List<Object> state = Arrays.asList(file, source, target,
                stamps(new File(folders.getTMRoot())), stamps(new File(folders.getGlossaryRoot())));
        List<Integer> changed = state.equals(sentState) ? confirmable(targets) : null;
        sentState = null;
        if (changed == null) {
            String opened = server.post("/api/documents", document(folders, file, targets, source, target));
            address = "/api/documents/" + Json.field(opened, "id") + "/segments/";
        } else {
            for (int position : changed) {
                server.post(address + position + "/confirm", Json.object("target", targets.get(position)));
            }
        }
        sentState = state;
        sentTargets = targets;
        return address;
    }

    /** The positions of new translations; null if one was removed, or if there are many. */
    private List<Integer> confirmable(List<String> targets) {
        List<Integer> changed = new ArrayList<>();
        for (int position = 0; position < targets.size(); position++) {
            if (!Objects.equals(targets.get(position), sentTargets.get(position))) {
                if (targets.get(position) == null || changed.size() == MOST_CONFIRMATIONS) {
                    return null;
                }
                changed.add(position);
            }
        }
        return changed;
    }

    /** No person has confirmed what OmegaT filled in from tm/auto. */
    private static String confirmed(TMXEntry entry) {
        boolean isPersons = entry.translation != null && entry.linked != TMXEntry.ExternalLinked.xAUTO;
        return isPersons && !entry.translation.trim().isEmpty() ? entry.translation : null;
    }

    private static String document(ProjectProperties folders, IProject.FileInfo file, List<String> targets,
            String source, String target) {
        List<Json> segments = new ArrayList<>();
        for (SourceTextEntry entry : file.entries) {
            segments.add(new Json("source", entry.getSrcText(), "target", targets.get(segments.size()),
                    "label", String.valueOf(entry.entryNum())));
        }
        String root = new File(folders.getProjectRoot()).getAbsolutePath();
        return Json.object("project", root, "folder", root, "name", file.filePath,
                "source_language", source, "target_language", target, "segments", segments,
                "memories", memories(new File(folders.getTMRoot())),
                "glossaries", Arrays.asList(new File(folders.getGlossaryRoot()).getAbsolutePath()));
    }

    /** OmegaT keeps machine translations in tm/mt, and they must not pass for exact matches. */
    private static List<String> memories(File folder) {
        return files(folder).stream()
                .filter(file -> file.getName().toLowerCase().endsWith(".tmx"))
                .filter(file -> !file.toPath().startsWith(Paths.get(folder.getPath(), "mt")))
                .map(File::getAbsolutePath).collect(Collectors.toList());
    }

    private static List<String> stamps(File folder) {
        return files(folder).stream().map(file -> file + " " + file.length() + " " + file.lastModified())
                .collect(Collectors.toList());
    }

    private static List<File> files(File folder) {
        List<File> found = new ArrayList<>();
        File[] children = folder.listFiles();
        for (File child : children == null ? new File[0] : children) {
            found.addAll(child.isDirectory() ? files(child) : Arrays.asList(child));
        }
        found.sort(null);
        return found;
    }
}
