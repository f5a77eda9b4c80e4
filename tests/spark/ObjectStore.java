import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * The local disk under the rules of Hadoop's S3A. A file appears when it is closed. A rename is a
 * copy and then a delete, a file at a time, and throws if its target is a file.
 *
 * <p>After `changesLeft` changes every further one fails, as if the job were dead. With the
 * property `store.halt.on`, the JVM really dies once it has deleted a path that ends so.
 */
public class ObjectStore extends RawLocalFileSystem {
  public static int changesLeft = Integer.MAX_VALUE;

  public static void allow(int changes) {
    changesLeft = changes;
  }

  private static synchronized void change() throws IOException {
    if (changesLeft-- <= 0) throw new IOException("The job is dead");
  }

  @Override
  public URI getUri() {
    return URI.create("s3a://bucket");
  }

  @Override
  public String getScheme() {
    return "s3a";
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    java.io.File file = pathToFile(path);
    if (!file.exists()) throw new FileNotFoundException(path.toString());
    return new FileStatus(
        file.length(), file.isDirectory(), 1, 1 << 25, file.lastModified(), makeQualified(path));
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}

  @Override
  public FSDataOutputStream create(
      Path path, boolean overwrite, int buffer, short copies, long block, Progressable progress)
      throws IOException {
    if (path.toString().contains("read-only")) throw new IOException("Access Denied");
    if (!overwrite && exists(path)) throw new FileAlreadyExistsException(path.toString());
    OutputStream upload =
        new ByteArrayOutputStream() {
          private boolean isClosed;

          @Override
          public void close() throws IOException {
            if (!isClosed) put(path, toByteArray());
            isClosed = true;
          }
        };
    return new FSDataOutputStream(upload, null);
  }

  @Override
  public FSDataOutputStream create(
      Path path, FsPermission permission, boolean overwrite, int buffer, short copies, long block,
      Progressable progress) throws IOException {
    return create(path, overwrite, buffer, copies, block, progress);
  }

  private void put(Path path, byte[] content) throws IOException {
    change();
    pathToFile(path).getParentFile().mkdirs();
    Files.write(pathToFile(path).toPath(), content);
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    if (pathToFile(target).isFile()) throw new FileAlreadyExistsException(target.toString());
    if (getFileStatus(source).isDirectory()) {
      for (FileStatus child : listStatus(source)) {
        rename(child.getPath(), new Path(target, child.getPath().getName()));
      }
    } else {
      put(target, Files.readAllBytes(pathToFile(source).toPath()));
    }
    return delete(source, true);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    change();
    boolean existed = super.delete(path, recursive);
    if (path.toString().endsWith(System.getProperty("store.halt.on", "\0"))) {
      Runtime.getRuntime().halt(137);
    }
    return existed;
  }
}
