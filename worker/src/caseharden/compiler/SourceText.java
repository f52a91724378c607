package caseharden.compiler;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.SimpleJavaFileObject;

/** One source file, held in memory and known by its position in the request. */
final class SourceText extends SimpleJavaFileObject {
    final int index;
    final String fileName;
    final String text;

    SourceText(int index, String fileName, String text) {
        super(uri(index, fileName), Kind.SOURCE);
        this.index = index;
        this.fileName = fileName;
        this.text = text;
    }

    static List<SourceText> listOf(Object json) {
        List<SourceText> sources = new ArrayList<>();
        for (Object item : (List<?>) json) {
            Map<?, ?> source = (Map<?, ?>) item;
            sources.add(new SourceText(sources.size(), (String) source.get("name"), (String) source.get("text")));
        }
        return sources;
    }

    /** The position of a file that javac hands back, possibly in a wrapper of its own; -1 if it is not ours. */
    static int indexOf(javax.tools.FileObject file) {
        if (file == null || !"source".equals(file.toUri().getScheme())) {
            return -1;
        }
        return Integer.parseInt(file.toUri().getPath().split("/")[1]);
    }

    private static URI uri(int index, String fileName) {
        try {
            return new URI("source", null, "/" + index + "/" + fileName, null);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(fileName, e);
        }
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
    }
}
