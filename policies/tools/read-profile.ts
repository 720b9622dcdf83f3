import { readYamlFile } from '../../input/yaml-file.ts';
import { type ProfileDefinition, profileSchema } from './profile-schema.ts';

export function readProfile(file: string): ProfileDefinition {
  return { name: file, ...readYamlFile(file, profileSchema).data };
}
