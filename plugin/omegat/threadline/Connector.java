package threadline;

import java.io.IOException;
import javax.swing.JCheckBoxMenuItem;
import javax.swing.SwingUtilities;
import javax.swing.text.BadLocationException;
import javax.swing.text.Document;
import javax.swing.text.JTextComponent;
import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.gui.exttrans.IMachineTranslation;
import org.omegat.util.Language;
import org.omegat.util.Preferences;

/** Threadline as a machine translation engine. It uses only what OmegaT 3.6 and 6 have in common. */
public final class Connector implements IMachineTranslation {
    private static final String PREFERENCE = "allow_threadline_translate";

    private final JCheckBoxMenuItem menuItem = new JCheckBoxMenuItem(getName());
    private final OpenFile file = new OpenFile();

    public static void loadPlugins() {
        Core.registerMachineTranslationClass(Connector.class);
    }

    public static void unloadPlugins() {
    }

    public Connector() {
        menuItem.setSelected(isEnabled());
        menuItem.addActionListener(event -> setEnabled(menuItem.isSelected()));
        if (Core.getMainWindow() != null && Core.getMainWindow().getMainMenu() != null) {
            Core.getMainWindow().getMainMenu().getMachineTranslationMenu().add(menuItem);
        }
    }

    @Override
    public String getName() {
        return "Threadline";
    }

    @Override
    public boolean isEnabled() {
        return !"false".equals(Preferences.getPreference(PREFERENCE));
    }

    /** Version 6's preferences page calls this; 3.6 does not declare it. */
    public void setEnabled(boolean enabled) {
        Preferences.setPreference(PREFERENCE, enabled);
        menuItem.setSelected(enabled);
    }

    @Override
    public String getTranslation(Language source, Language target, String text) throws Exception {
        SourceTextEntry entry = isEnabled() ? Core.getEditor().getCurrentEntry() : null;
        // This runs on a worker thread, so the translator may have moved on.
        if (entry == null || !entry.getSrcText().equals(text)) {
            return null;
        }
        try {
            return file.suggest(Core.getProject(), entry, source.getLanguage(), target.getLanguage());
        } catch (IOException error) {
            SwingUtilities.invokeLater(() -> showInPane(entry, error.getMessage()));
            throw reported(error.getMessage());
        }
    }

    /** A suggestion depends on what has been confirmed since, and only the server knows if it still holds. */
    @Override
    public String getCachedTranslation(Language source, Language target, String text) {
        return null;
    }

    /** OmegaT leaves the pane empty after an error. Given as a translation, the message could be inserted. */
    private static void showInPane(SourceTextEntry entry, String message) {
        if (Core.getEditor().getCurrentEntry() == entry) {
            Document pane = ((JTextComponent) Core.getMachineTranslatePane()).getDocument();
            try {
                pane.insertString(pane.getLength(), message + "\n\n", null);
            } catch (BadLocationException impossible) {
                throw new IllegalStateException(impossible);
            }
        }
    }

    /** Version 6.1 reports only errors of its own class, which 3.6 lacks. */
    private static Exception reported(String message) {
        try {
            return (Exception) Class.forName("org.omegat.core.machinetranslators.MachineTranslateError")
                    .getConstructor(String.class).newInstance(message);
        } catch (ReflectiveOperationException absent) {
            return new IOException(message);
        }
    }
}
