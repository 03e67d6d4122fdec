//! A pipe that Ctrl-C ends as its writer would, so that what came before is still judged.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

const CHUNK_BYTES: usize = 64 << 10;
/// The writer gets the same signal, and may have a little more to write.
const GRACE: Duration = Duration::from_millis(300);

pub struct LiveInput {
    /// An empty one is the last.
    chunks: Option<Receiver<io::Result<Vec<u8>>>>,
    current: Cursor<Vec<u8>>,
}

impl LiveInput {
    pub fn new(mut source: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::sync_channel(4);
        let (ender, (listening, is_listening)) = (sender.clone(), mpsc::channel());
        std::thread::spawn(move || {
            super::block_on(async {
                let interrupt = super::interrupt()?;
                let _ = listening.send(());
                interrupt.await;
                tokio::time::sleep(GRACE).await;
                Ok(ender.send(Ok(Vec::new())).is_ok())
            })
        });
        let _ = is_listening.recv();
        let mut read = move || {
            let mut chunk = vec![0; CHUNK_BYTES];
            source.read(&mut chunk).map(|length| chunk[..length].to_vec())
        };
        std::thread::spawn(move || while sender.send(read()).is_ok() {});
        Self { chunks: Some(chunks), current: Cursor::default() }
    }
}

impl Read for LiveInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(chunks) =
            self.chunks.as_ref().filter(|_| self.current.position() == self.current.get_ref().len() as u64)
        {
            self.current = Cursor::new(chunks.recv().unwrap_or(Ok(Vec::new()))?);
            self.chunks.take_if(|_| self.current.get_ref().is_empty());
        }
        self.current.read(buffer)
    }
}
