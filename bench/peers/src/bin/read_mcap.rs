//! Reads every message with the `mcap` crate, and prints the digest that ordered.py describes:
//! `read_mcap indexed|linear FILE`. The indexed reader goes by time, but cannot check CRCs. The
//! linear one checks them, and goes by time only because the file does.

use std::error::Error;
use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::fs::FileExt;

use mcap::sans_io::{
    IndexedReadEvent, IndexedReader, LinearReadEvent, LinearReader, LinearReaderOptions,
    SummaryReadEvent, SummaryReader,
};

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Digest {
    is_topic: Vec<bool>,
    count: u64,
    steps_back: u64,
    sum: u64,
    last_time: u64,
}

impl Digest {
    fn add(&mut self, header: &mcap::records::MessageHeader, payload: &[u8]) {
        if !self.is_topic[header.channel_id as usize] {
            return;
        }
        let stamp = payload.first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
        self.count += 1;
        self.steps_back += u64::from(header.log_time < self.last_time);
        self.sum = self.sum.wrapping_add(stamp ^ header.log_time);
        self.last_time = header.log_time;
    }
}

fn read_summary(file: &mut File) -> Outcome<mcap::Summary> {
    let mut reader = SummaryReader::new();
    while let Some(event) = reader.next_event() {
        match event? {
            SummaryReadEvent::ReadRequest(need) => {
                let count = file.read(reader.insert(need))?;
                reader.notify_read(count);
            }
            SummaryReadEvent::SeekRequest(to) => reader.notify_seeked(file.seek(to)?),
        }
    }
    Ok(reader.finish().ok_or("the file has no summary")?)
}

fn read_indexed(file: &File, summary: &mcap::Summary, digest: &mut Digest) -> Outcome<()> {
    let mut reader = IndexedReader::new(summary)?;
    let mut buffer = Vec::new();
    while let Some(event) = reader.next_event() {
        match event? {
            IndexedReadEvent::ReadChunkRequest { offset, length } => {
                buffer.resize(length, 0);
                file.read_exact_at(&mut buffer, offset)?;
                reader.insert_chunk_record_data(offset, &buffer)?;
            }
            IndexedReadEvent::Message { header, data } => digest.add(&header, data),
        }
    }
    Ok(())
}

fn read_linear(file: &mut File, digest: &mut Digest) -> Outcome<()> {
    file.rewind()?;
    let options = LinearReaderOptions::default().with_prevalidate_chunk_crcs(true);
    let mut reader = LinearReader::new_with_options(options);
    while let Some(event) = reader.next_event() {
        match event? {
            LinearReadEvent::ReadRequest(need) => {
                let count = file.read(reader.insert(need.max(1 << 16)))?;
                reader.notify_read(count);
            }
            LinearReadEvent::Record { opcode: mcap::records::op::MESSAGE, data } => {
                let record = mcap::parse_record(mcap::records::op::MESSAGE, data)?;
                if let mcap::records::Record::Message { header, data } = record {
                    digest.add(&header, &data);
                }
            }
            LinearReadEvent::Record { .. } => {}
        }
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let words: Vec<String> = std::env::args().collect();
    let [_, reader, path] = &words[..] else {
        return Err("usage: read_mcap indexed|linear FILE".into());
    };
    let mut file = File::open(path)?;
    let summary = read_summary(&mut file)?;
    let mut digest = Digest { is_topic: vec![false; 1 << 16], ..Digest::default() };
    for (&id, channel) in &summary.channels {
        digest.is_topic[id as usize] = !channel.topic.starts_with("/tailrace/");
    }
    if reader == "indexed" {
        read_indexed(&file, &summary, &mut digest)?;
    } else {
        read_linear(&mut file, &mut digest)?;
    }
    println!("{} {} {}", digest.count, digest.steps_back, digest.sum);
    Ok(())
}
