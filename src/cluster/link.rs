//! The watch that two processes keep on each other, since timely waits for ever for one that is frozen.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::ADVICE;
use crate::live::stop;

const BEAT: Duration = Duration::from_millis(200);

// The first byte of a frame.
const ALIVE: u8 = 0;
const STOP: u8 = 1;
/// A length of eight bytes and that many more follow.
const MESSAGE: u8 = 2;
const GOODBYE: u8 = 3;

/// `None` after the goodbye.
type Writer = Mutex<Option<TcpStream>>;

/// A connection to one other process. If that dies or falls silent, this process ends.
pub struct Link {
    writer: Arc<Writer>,
    messages: Receiver<Vec<u8>>,
    listening: JoinHandle<()>,
}

impl Link {
    /// Takes over `socket`, whose reads give up after `timeout`.
    pub fn start(socket: TcpStream, name: String, timeout: Duration) -> Result<Self> {
        let (writer, (sender, messages)) = (Arc::new(Mutex::new(Some(socket.try_clone()?))), channel());
        let beating = writer.clone();
        std::thread::spawn(move || {
            while write(&beating, &[&[if stop::requested() { STOP } else { ALIVE }]]) {
                std::thread::sleep(BEAT);
            }
        });
        let listening = std::thread::spawn(move || {
            let Err(error) = listen(socket, &sender) else { return };
            crate::exit_with(&match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                    anyhow!("{name} has been silent for {} s. {ADVICE}", timeout.as_secs())
                }
                _ => anyhow!("{name} has gone. {ADVICE}"),
            })
        });
        Ok(Self { writer, messages, listening })
    }

    pub fn send(&self, bytes: &[u8]) {
        write(&self.writer, &[&[MESSAGE], &(bytes.len() as u64).to_le_bytes(), bytes]);
    }

    pub fn receive(&self) -> Result<Vec<u8>> {
        self.messages.recv().context("another process left early")
    }

    pub fn say_goodbye(&self) {
        if let Some(mut socket) = self.writer.lock().expect("a panic ends the process").take() {
            _ = socket.write_all(&[GOODBYE]);
        }
    }

    pub fn await_goodbye(self) {
        self.listening.join().expect("a panic ends the process");
    }
}

/// Returns whether the frame went out. If not, the listener will learn why.
fn write(writer: &Writer, frame: &[&[u8]]) -> bool {
    let mut socket = writer.lock().expect("a panic ends the process");
    socket.as_mut().is_some_and(|socket| frame.iter().all(|bytes| socket.write_all(bytes).is_ok()))
}

fn listen(mut socket: TcpStream, messages: &Sender<Vec<u8>>) -> io::Result<()> {
    loop {
        let mut kind = [0];
        socket.read_exact(&mut kind)?;
        match kind[0] {
            ALIVE => {}
            STOP => stop::request(),
            MESSAGE => {
                let (mut length, mut bytes) = ([0; 8], Vec::new());
                socket.read_exact(&mut length)?;
                let length = u64::from_le_bytes(length);
                if ((&socket).take(length).read_to_end(&mut bytes)? as u64) < length {
                    return Err(ErrorKind::UnexpectedEof.into());
                }
                _ = messages.send(bytes);
            }
            GOODBYE => return Ok(()),
            _ => return Err(ErrorKind::InvalidData.into()),
        }
    }
}
