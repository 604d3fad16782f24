#pragma once

// RDDs of files, which are found and split by Hadoop's rules rather than by those of DataFrames.

#include <string>

#include "engine/rdd/rdd.h"
#include "plan/settings.h"

namespace firesteel::engine::rdd {

struct InputPaths {
  std::string written;  // files, folders and patterns, with commas between them
  plan::Settings settings;
};

// The lines of a block all end in the same byte, which none of them holds.
RddPtr lines_of(InputPaths paths, size_t least_partitions);
// These two give a block with a file's name, and then one with its contents.
RddPtr whole_texts_of(InputPaths paths, size_t least_partitions);
RddPtr whole_files_of(InputPaths paths, size_t least_partitions);
// A partition for each file, whose blocks end anywhere.
RddPtr bytes_of(InputPaths paths);

// Makes a folder that has a file of each partition's blocks.
void save(Job& job, Rdd& rdd, const std::string& path, const std::string& compression, const plan::Settings& settings);

}  // namespace firesteel::engine::rdd
